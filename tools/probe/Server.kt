package referee

import org.jetbrains.kotlin.cli.common.CLICompiler
import org.jetbrains.kotlin.cli.common.arguments.CommonCompilerArguments
import org.jetbrains.kotlin.cli.common.messages.CompilerMessageSeverity
import org.jetbrains.kotlin.cli.common.messages.CompilerMessageSourceLocation
import org.jetbrains.kotlin.cli.common.messages.MessageCollector
import org.jetbrains.kotlin.config.Services

/**
 * Keeps one JVM warm. A request is a line of tab-separated fields: the compiler's class, facts file, arguments.
 * The reply is a line for each error, under `-Werror` also for each warning, then one with the status
 * and the process's CPU time so far, in milliseconds.
 */
fun main() {
    for (request in generateSequence(::readlnOrNull)) {
        val fields = request.split('\t')
        System.setProperty("referee.facts", fields[1])
        val compiler = Class.forName(fields[0]).getConstructor().newInstance() as CLICompiler<*>
        val status = compile(compiler, fields.drop(2))
        val cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow()
        println("done\t$status\t${cpu.toMillis()}")
    }
}

private fun <A : CommonCompilerArguments> compile(compiler: CLICompiler<A>, arguments: List<String>): String {
    val parsed = compiler.createArguments().also { compiler.parseArguments(arguments.toTypedArray(), it) }
    return compiler.exec(ErrorPrinter(parsed.allWarningsAsErrors), Services.EMPTY, parsed).name
}

// A FIXED_WARNING is one that `-Xwarning-level` keeps a warning.
private val FAILING_WARNINGS = setOf(CompilerMessageSeverity.WARNING, CompilerMessageSeverity.STRONG_WARNING)

private class ErrorPrinter(private val warningsAreErrors: Boolean) : MessageCollector {
    private var failed = false
    override fun clear() = Unit
    override fun hasErrors() = failed
    override fun report(severity: CompilerMessageSeverity, message: String, location: CompilerMessageSourceLocation?) {
        if (!severity.isError && !(warningsAreErrors && severity in FAILING_WARNINGS)) return
        failed = failed || severity.isError
        val text = message.replace(Regex("\\s+"), " ").take(400)
        println(listOf("error", location?.path.orEmpty(), location?.line ?: 0, location?.column ?: 0, text).joinToString("\t"))
    }
}
