// Each line calls one callee today and another with the flag. What they print must be the same.

import kotlin.coroutines.cancellation.CancellationException

private fun show(label: String, value: Any?) = println("$label: $value")

private fun outcome(action: () -> Any?): Any? = runCatching(action).getOrElse { it::class.simpleName }

private fun primitives() {
    print(true)
    print('c')
    print(1.toByte())
    print(2.toShort())
    print(3)
    print(Long.MIN_VALUE)
    print(0.1f)
    print(Double.NaN)
    println(false)
    println('\u00e9')
    println((-1).toByte())
    println((-2).toShort())
    println(Int.MAX_VALUE)
    println(4L)
    println(1e10f)
    println(-0.0)
}

private fun errors() {
    val absent: String? = null
    val cause = IllegalStateException("cause")
    val assertions = listOf(AssertionError(true), AssertionError('c'), AssertionError(1), AssertionError(2L))
    show("assertions", assertions.map { it.message })
    show("fractions", listOf(AssertionError(0.5f), AssertionError(1.5)).map { it.message })
    show("text", AssertionError("text").message)
    show("absent", AssertionError(absent).message)
    val cancelled = listOf(CancellationException("text", cause), CancellationException(cause))
    show("cancelled", cancelled.map { it.message to it.cause?.message })
    val host = RuntimeException("host")
    listOf(cause).forEach(host::addSuppressed)
    show("suppressed", host.suppressedExceptions.map { it.message })
    host.printStackTrace()
}

private fun builders() {
    val builder = StringBuilder("abcdef")
    builder.append(1.toByte()).append(2.toShort()).insert(0, 3.toByte()).insert(1, 4.toShort())
    builder.appendRange(charArrayOf('x', 'y'), 1, 2).appendRange("pq", 0, 1)
    builder.deleteAt(0).deleteRange(1, 2).insertRange(0, "uv", 1, 2).insertRange(0, charArrayOf('w'), 0, 1)
    builder.setRange(0, 1, "zz")[2] = '!'
    builder.appendLine(StringBuilder("line"))
    val copy = CharArray(3)
    builder.toCharArray(copy, 0, 1, 4)
    show("builder", builder.toString() + copy.concatToString())
    show("outside", outcome { builder.deleteAt(99) })
    show("cleared", builder.clear().length)
    show("content", listOf("a".contentEquals(StringBuilder("a") as CharSequence), "a".contentEquals("b")))
}

private fun collections() {
    val list = mutableListOf(1, 2, 3)
    show("ends", listOf(list.removeFirst(), list.removeLast(), list))
    show("empty", listOf(outcome { mutableListOf<Int>().removeFirst() }, outcome { mutableListOf<Int>().removeLast() }))
    show("reversed", listOf(1, 3, 2).sortedWith(naturalOrder<Int>().reversed()))
    val resource = Resource()
    show("used", listOf(resource.use { 1 }, outcome { resource.use { error("failed") } }, resource.closings))
}

fun main() {
    primitives()
    errors()
    builders()
    collections()
}
