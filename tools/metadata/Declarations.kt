// Prints what kotlin-metadata-jvm reads in jars and AARs, in the notation of `kmp-sepcheck inspect`.
// Each line has the file, the package, the class and a signature.
@file:OptIn(ExperimentalContextParameters::class, ExperimentalCompanionBlocksAndExtensions::class)
@file:Suppress("DEPRECATION")

import org.jetbrains.org.objectweb.asm.ClassReader
import org.jetbrains.org.objectweb.asm.tree.ClassNode
import java.io.File
import java.util.zip.ZipInputStream
import kotlin.metadata.*
import kotlin.metadata.jvm.KotlinClassMetadata
import kotlin.metadata.jvm.Metadata
import kotlin.metadata.jvm.annotations

/** The names of the type parameters in scope, by id. */
typealias Scope = Map<Int, String>

fun main(paths: Array<String>) {
    val out = System.out.bufferedWriter()
    for (file in paths.map(::File)) {
        val all = read(file.readBytes())
        val classes = all.mapNotNull { (it.second as? KotlinClassMetadata.Class)?.kmClass }.associateBy { it.name }
        for ((packageName, metadata) in all) {
            val (owner, lines) =
                when (metadata) {
                    is KotlinClassMetadata.Class -> short(metadata.kmClass.name) to lines(metadata.kmClass, classes)
                    is KotlinClassMetadata.FileFacade -> "" to members(metadata.kmPackage, "", mapOf())
                    is KotlinClassMetadata.MultiFileClassPart -> "" to members(metadata.kmPackage, "", mapOf())
                    else -> continue
                }
            lines.forEach { out.write("${file.name}\t$packageName\t$owner\t$it\n") }
        }
    }
    out.flush()
}

/** The package and the metadata of each Kotlin class file. */
fun read(archive: ByteArray): List<Pair<String, KotlinClassMetadata>> {
    val zip = ZipInputStream(archive.inputStream())
    val entries = generateSequence { zip.nextEntry?.name }.filterNot { it.startsWith("META-INF/") }
    return entries.flatMapTo(ArrayList()) { name ->
        when {
            name == "classes.jar" -> read(zip.readBytes())
            name.endsWith(".class") -> listOfNotNull(readClass(zip.readBytes()))
            else -> listOf()
        }
    }
}

fun readClass(bytes: ByteArray): Pair<String, KotlinClassMetadata>? {
    val node = ClassNode().also { ClassReader(bytes).accept(it, ClassReader.SKIP_CODE) }
    val annotation = node.visibleAnnotations?.find { it.desc == "Lkotlin/Metadata;" } ?: return null
    val values = annotation.values.chunked(2).associate { (name, value) -> name to value }
    val (data, strings) = listOf("d1", "d2").map { key -> (values[key] as List<*>?)?.map { "$it" }?.toTypedArray() }
    val version = (values["mv"] as List<*>).map { it as Int }.toIntArray()
    val packageName = values["pn"] as String? ?: node.name.substringBeforeLast('/', "").replace('/', '.')
    return packageName to KotlinClassMetadata.readLenient(Metadata(values["k"] as Int?, version, data, strings))
}

fun lines(type: KmClass, classes: Map<String, KmClass>): List<String> {
    if (type.name.isLocalClassName() || type.kind == ClassKind.ENUM_ENTRY) return listOf()
    val name = short(type.name)
    val outers = generateSequence(type) { if (it.isInner) classes[it.name.substringBeforeLast('.')] else null }
    val scope = outers.fold(mapOf<Int, String>()) { scope, it -> scope.with(it.typeParameters) }
    val showsModality = type.kind == ClassKind.CLASS || type.modality == Modality.SEALED
    val header =
        modifiers(
            type.visibility,
            if (showsModality) type.modality else Modality.FINAL,
            "external" to type.isExternal,
            "inner" to type.isInner,
            "companion" to (type.kind == ClassKind.COMPANION_OBJECT),
            "value" to type.isValue,
            "data" to type.isData,
            "fun" to type.isFunInterface,
        ) + "${type.kind}".lowercase().removePrefix("companion_").replace('_', ' ') + " $name" +
            scope.declare(type.typeParameters, ">") + list(" : ", type.supertypes.map(scope::type) - "Any", "")
    val constructors =
        type.constructors.map { "${modifiers(it.visibility)}constructor $name(${scope.values(it.valueParameters)})" }
    return listOf(header) + constructors + type.enumEntries.map { "enum entry $it" } + members(type, "$name.", scope)
}

fun members(container: KmDeclarationContainer, prefix: String, outer: Scope): List<String> = container.functions.map {
    val scope = outer.with(it.typeParameters)
    list("context(", it.contextParameters.map { context -> scope.type(context.type) }, ") ") +
        modifiers(
            it.visibility,
            it.modality,
            "static" to it.isStatic,
            "external" to it.isExternal,
            "suspend" to it.isSuspend,
            "inline" to it.isInline,
            "infix" to it.isInfix,
            "operator" to it.isOperator,
        ) + "fun ${scope.declare(it.typeParameters, "> ")}${scope.receiver(it.receiverParameterType)}" +
        "${it.name}(${scope.values(it.valueParameters)}): ${scope.type(it.returnType)}"
} +
    container.properties.map {
        val scope = outer.with(it.typeParameters)
        list("context(", it.contextParameters.map { context -> scope.type(context.type) }, ") ") +
            modifiers(it.visibility, it.modality, "static" to it.isStatic, "const" to it.isConst, "external" to it.isExternal) +
            (if (it.isVar) "var " else "val ") + scope.declare(it.typeParameters, "> ") +
            "${scope.receiver(it.receiverParameterType)}${it.name}: ${scope.type(it.returnType)}"
    } +
    container.typeAliases.map {
        val scope = outer.with(it.typeParameters)
        "${modifiers(it.visibility)}typealias $prefix${it.name}${scope.declare(it.typeParameters, ">")}" +
            " = ${scope.type(it.expandedType)}"
    }

fun modifiers(visibility: Visibility, modality: Modality = Modality.FINAL, vararg flags: Pair<String, Boolean>): String {
    val words = listOf("$visibility".substringBefore('_'), "$modality") + flags.filter { it.second }.map { it.first }
    return (words.map { it.lowercase() } - setOf("public", "final")).joinToString("") { "$it " }
}

fun short(name: ClassName) = name.substringAfterLast('/')

fun list(open: String, items: List<String>, close: String, separator: String = ", ") =
    if (items.isEmpty()) "" else items.joinToString(separator, open, close)

fun prefix(variance: KmVariance?) = if (variance == KmVariance.INVARIANT) "" else "$variance ".lowercase()

fun Scope.with(parameters: List<KmTypeParameter>) = this + parameters.map { it.id to it.name }

fun Scope.declare(parameters: List<KmTypeParameter>, close: String): String {
    val declared =
        parameters.map {
            val bounds = list(" : ", it.upperBounds.map(::type) - "Any?", "", " & ")
            (if (it.isReified) "reified " else "") + prefix(it.variance) + it.name + bounds
        }
    return list("<", declared, close)
}

fun Scope.values(parameters: List<KmValueParameter>) = parameters.joinToString {
    (if (it.varargElementType != null) "vararg " else "") + "${it.name}: ${type(it.varargElementType ?: it.type)}" +
        if (it.declaresDefaultValue) " = ..." else ""
}

fun Scope.receiver(type: KmType?) = when {
    type == null -> ""
    needsParentheses(type) && !type.isNullable -> "(${type(type)})."
    else -> "${type(type)}."
}

fun Scope.type(type: KmType): String {
    val upper = type.flexibleTypeUpperBound?.type ?: return marked(type, if (type.isNullable) "?" else "")
    val (low, high) = listOf(type, upper).map { marked(it, "") }
    val mark = if (type.isNullable) "?" else "!".repeat(upper.isNullable.compareTo(false))
    return when {
        low == high -> marked(upper, mark)
        low == "Mutable" + high.replace(Regex("^Map.Entry"), "Map.MutableEntry") -> "(Mutable)$high$mark"
        low.replaceFirst("<", "<out ") == high -> low.replaceFirst("<", "<(out) ") + mark
        else -> "(${marked(type, if (type.isNullable) "?" else "")}..${type(upper)})"
    }
}

fun Scope.marked(type: KmType, mark: String): String {
    val text =
        when (val classifier = type.classifier) {
            is KmClassifier.TypeParameter -> getValue(classifier.id) + if (type.isDefinitelyNonNull) " & Any" else ""

            is KmClassifier.TypeAlias -> short(classifier.name)

            is KmClassifier.Class if isFunction(type) -> function(type)

            is KmClassifier.Class -> {
                val arguments = generateSequence(type) { it.outerType }.flatMap { it.arguments }.toList()
                short(classifier.name) + list("<", arguments.map(::argument), ">")
            }
        }
    return if (mark != "" && needsParentheses(type)) "($text)$mark" else text + mark
}

fun Scope.argument(argument: KmTypeProjection) = argument.type?.let { prefix(argument.variance) + type(it) } ?: "*"

fun isFunction(type: KmType) = (type.classifier as? KmClassifier.Class)?.name == "kotlin/Function${type.arguments.size - 1}" &&
    type.arguments.all { it.variance == KmVariance.INVARIANT }

fun needsParentheses(type: KmType) = isFunction(type) || type.isDefinitelyNonNull

fun Scope.function(type: KmType): String {
    val parts = type.arguments.mapNotNullTo(ArrayDeque()) { it.type }
    val last = parts.removeLast()
    val result = if (type.isSuspend) argument(parts.removeLast().arguments.single()) else type(last)
    val marks = type.annotations.associateBy { it.className }
    val count = marks["kotlin/ContextFunctionTypeParams"]?.arguments?.get("count") as KmAnnotationArgument.IntValue?
    val contexts = list("context(", List(count?.value ?: 0) { type(parts.removeFirst()) }, ") ")
    val receiver = receiver(if ("kotlin/ExtensionFunctionType" in marks) parts.removeFirst() else null)
    val composable = if ("androidx/compose/runtime/Composable" in marks) "@Composable " else ""
    return (if (type.isSuspend) "suspend " else composable) + "$contexts$receiver(${parts.joinToString { type(it) }}) -> $result"
}
