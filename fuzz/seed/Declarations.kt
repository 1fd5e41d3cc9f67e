// One of each thing that metadata can hold.
@file:OptIn(ExperimentalContracts::class)

package seed

import kotlin.contracts.ExperimentalContracts
import kotlin.contracts.InvocationKind
import kotlin.contracts.contract

typealias Table<K> = Map<K, List<Shape?>>

@DslMarker
@Target(AnnotationTarget.CLASS, AnnotationTarget.TYPE, AnnotationTarget.PROPERTY)
annotation class Mark(val level: Level = Level.LOW, vararg val names: String)

enum class Level {
    LOW,

    @Deprecated("gone", level = DeprecationLevel.HIDDEN)
    HIGH {
        override fun toString() = "high"
    },
}

sealed interface Shape {
    @Mark(Level.LOW, "a")
    val area: Double get() = 0.0

    data object Dot : Shape

    data class Box(var width: Int = 1) : Shape
}

fun interface Source<out T> {
    suspend fun next(): T
}

@Mark
open class Outer<T : Comparable<T>> protected constructor(items: List<T>) : List<T> by items {
    typealias Names = Array<out String>

    internal constructor() : this(emptyList())

    lateinit var label: String
        private set

    inner class Inner<in U> where U : Comparable<T>, U : CharSequence {
        fun outer(): Outer<T>.Inner<*> = this
    }

    companion object {
        const val LIMIT = 3

        operator fun invoke() = Outer<Int>()
    }
}

val <T> T.pair: Pair<T & Any, T>? get() = this?.let { it to it }

fun forward(value: Any?): String = value.toString()

fun forward(value: Int): String = forward(value as Any?)

context(shape: Shape)
infix fun Int.scaled(block: suspend context(Level) Shape.(Int) -> Unit) = shape.area * this + block.hashCode()

inline fun <reified T> once(value: Any?, block: () -> T, vararg rest: Long): Boolean {
    contract {
        callsInPlace(block, InvocationKind.EXACTLY_ONCE)
        returns(true) implies (value is String && value != null)
    }
    return value is String && block() != rest
}
