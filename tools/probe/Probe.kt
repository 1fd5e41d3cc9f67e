@file:OptIn(ExperimentalCompilerApi::class, SymbolInternals::class)

package referee

import org.jetbrains.kotlin.KtFakeSourceElementKind
import org.jetbrains.kotlin.KtSourceElement
import org.jetbrains.kotlin.backend.common.extensions.IrGenerationExtension
import org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar
import org.jetbrains.kotlin.compiler.plugin.ExperimentalCompilerApi
import org.jetbrains.kotlin.config.CompilerConfiguration
import org.jetbrains.kotlin.diagnostics.DiagnosticReporter
import org.jetbrains.kotlin.diagnostics.nameIdentifier
import org.jetbrains.kotlin.fir.*
import org.jetbrains.kotlin.fir.analysis.checkers.MppCheckerKind
import org.jetbrains.kotlin.fir.analysis.checkers.context.CheckerContext
import org.jetbrains.kotlin.fir.analysis.checkers.declaration.*
import org.jetbrains.kotlin.fir.analysis.extensions.FirAdditionalCheckersExtension
import org.jetbrains.kotlin.fir.declarations.*
import org.jetbrains.kotlin.fir.declarations.utils.*
import org.jetbrains.kotlin.fir.expressions.*
import org.jetbrains.kotlin.fir.extensions.*
import org.jetbrains.kotlin.fir.references.*
import org.jetbrains.kotlin.fir.resolve.diagnostics.ConeConstraintSystemHasContradiction
import org.jetbrains.kotlin.fir.resolve.diagnostics.ConeVisibilityError
import org.jetbrains.kotlin.fir.resolve.fullyExpandedType
import org.jetbrains.kotlin.fir.resolve.toRegularClassSymbol
import org.jetbrains.kotlin.fir.symbols.SymbolInternals
import org.jetbrains.kotlin.fir.symbols.impl.*
import org.jetbrains.kotlin.fir.types.*
import org.jetbrains.kotlin.fir.visitors.FirVisitorVoid
import org.jetbrains.kotlin.name.SpecialNames
import org.jetbrains.kotlin.text
import java.io.File

/** Compiler plugin that writes what the front end decided, one tab-separated fact a line. */
class Probe : CompilerPluginRegistrar() {
    override val pluginId = "referee"
    override val supportsK2 = true

    override fun ExtensionStorage.registerExtensions(configuration: CompilerConfiguration) {
        FirExtensionRegistrarAdapter.registerExtension(object : FirExtensionRegistrar() {
            override fun ExtensionRegistrarContext.configurePlugin() {
                +::Checkers
            }
        })
        IrGenerationExtension.registerExtension(LinkProbe())
    }
}

fun writeFacts(lines: CharSequence) = File(System.getProperty("referee.facts")).appendText(lines.toString())

private class Checkers(session: FirSession) : FirAdditionalCheckersExtension(session) {
    override val declarationCheckers = object : DeclarationCheckers() {
        override val fileCheckers = setOf(FileProbe)
    }
}

/** A platform checker sees shared files through the platform session, so `actual typealias`es expand. */
private object FileProbe : FirFileChecker(MppCheckerKind.Platform) {
    context(context: CheckerContext, reporter: DiagnosticReporter)
    override fun check(declaration: FirFile) {
        val facts = Facts(declaration, context.session)
        declaration.accept(facts)
        writeFacts(facts.lines)
    }
}

private class Facts(val file: FirFile, val session: FirSession) : FirVisitorVoid() {
    val lines = StringBuilder()
    private var excusesInvisible = false

    override fun visitElement(element: FirElement) {
        if (element is FirProperty && element.name == SpecialNames.UNDERSCORE_FOR_UNUSED_VAR &&
            element.initializer is FirComponentCall
        ) {
            return
        }
        val outer = excusesInvisible
        val annotations = (element as? FirAnnotationContainer)?.annotations.orEmpty()
        excusesInvisible = outer || annotations.any { it.source.text?.contains("INVISIBLE_REFERENCE", ignoreCase = true) == true }
        when (element) {
            is FirAnnotationCall -> Unit
            is FirResolvable -> call(element)
            is FirNamedFunction, is FirProperty -> inferredType(element as FirCallableDeclaration)
        }
        element.acceptChildren(this)
        excusesInvisible = outer
    }

    /** The compiler marks a call as an error also where it only warns or has been silenced, and compiles it as it is. */
    private fun fails(reference: FirReference): Boolean = when (val diagnostic = (reference as? FirResolvedErrorReference)?.diagnostic) {
        is ConeConstraintSystemHasContradiction -> !diagnostic.candidate.isSuccessful
        is ConeVisibilityError -> !excusesInvisible
        else -> reference.isError()
    }

    private fun call(element: FirResolvable) {
        val reference = element.calleeReference
        val source = reference.source ?: element.source ?: return
        if (fails(reference) || hasBrokenOperand(element)) return emit(source, source.startOffset, "broken", "", "")
        val callee = reference.toResolvedCallableSymbol() ?: return
        if (callee is FirValueParameterSymbol || callee is FirLocalPropertySymbol || callee is FirBackingFieldSymbol) return
        if (callee.origin is FirDeclarationOrigin.Synthetic.FakeFunction) return
        val offset = source.startOffset
        emit(source, offset, "call", identity(callee), callee.callableId?.asSingleFqName()?.asString().orEmpty())
        if (element !is FirQualifiedAccessExpression) return
        for (receiver in listOf(element.dispatchReceiver, element.extensionReceiver)) {
            val implicitThis = (receiver?.unwrapSmartcastExpression() as? FirThisReceiverExpression)?.takeIf { it.isImplicit }
            val owner = implicitThis?.calleeReference?.boundSymbol?.let {
                (it as? FirReceiverParameterSymbol)?.containingDeclarationSymbol
                    ?: it
            }
            val start = owner?.source?.startOffset ?: continue
            val (line, column) = file.sourceFileLinesMapping!!.getLineAndColumnByOffset(start)
            emit(source, offset, "receiver", "this of ${line + 1}:${column + 1}", identity(callee))
        }
        for ((parameter, argument) in callee.typeParameterSymbols.zip(element.typeArguments)) {
            val type = (argument as? FirTypeProjectionWithVariance)?.typeRef?.coneTypeOrNull
            if (parameter.isReified && type != null) emit(source, offset, "reified", render(type), callee.name.asString())
        }
    }

    /** Error recovery picks arbitrary callees, which are no decisions worth comparing. */
    private fun hasBrokenOperand(element: FirResolvable): Boolean {
        val operands =
            listOfNotNull((element as? FirQualifiedAccessExpression)?.explicitReceiver) + (element as? FirCall)?.arguments.orEmpty()
        return operands.any { it.hasResolvedType && it.resolvedType is ConeErrorType }
    }

    private fun inferredType(declaration: FirCallableDeclaration) {
        val source = declaration.source?.takeIf { it.kind !is KtFakeSourceElementKind } ?: return
        val written = declaration.returnTypeRef.source
        if (written != null && written.kind !is KtFakeSourceElementKind) return
        val type = declaration.returnTypeRef.coneTypeOrNull ?: return
        val name = source.treeStructure.nameIdentifier(source.lighterASTNode) ?: return
        val offset = source.treeStructure.getStartOffset(name)
        val kind = if (declaration.isLocal) "local" else "declaration"
        emit(source, offset, kind, render(type), declaration.symbol.name.asString())
    }

    /** Members leave out their owner: `expect` and `actual` hierarchies inherit one member from different places. */
    private fun identity(callee: FirCallableSymbol<*>): String {
        val declared = callee.fir.unwrapSubstitutionOverrides().symbol
        val parameters = (declared as? FirFunctionSymbol<*>)?.valueParameterSymbols
            ?.joinToString(", ", "(", ")") { signature(it.resolvedReturnType) }.orEmpty()
        val receiver = declared.resolvedReceiverType?.let { signature(it) + "." }.orEmpty()
        // The id of a local class's member names the class only if the compiler has made or copied the member.
        val isOfLocalClass = declared.dispatchReceiverType?.toRegularClassSymbol(session)?.isLocal == true
        val isMember = callee.callableId?.className != null && declared.origin != FirDeclarationOrigin.SamConstructor
        return when {
            callee is FirConstructorSymbol -> "constructor ${signature(callee.resolvedReturnType).substringBefore('<')}$parameters"
            isOfLocalClass -> "<local> $receiver${callee.name}$parameters"
            isMember -> "member $receiver${callee.name}$parameters"
            else -> "${callee.callableId?.packageName} $receiver${callee.name}$parameters"
        }
    }

    private fun signature(type: ConeKotlinType): String = render(type, anonymous = true)

    /** With `anonymous`, type parameters are all written `T` and variance is left out: `expect` and `actual` may differ in both. */
    private fun render(written: ConeKotlinType, anonymous: Boolean = false): String {
        val type = written.fullyExpandedType(session)
        val mark = if (type.isMarkedNullable) "?" else ""
        return when (type) {
            is ConeErrorType -> "<error>"

            is ConeFlexibleType -> if (type is ConeDynamicType) "dynamic" else render(type.lowerBound, anonymous) + "!"

            is ConeDefinitelyNotNullType -> render(type.original, anonymous) + if (anonymous) "" else " & Any"

            is ConeIntersectionType -> type.intersectedTypes.map { render(it, anonymous) }.sorted().joinToString(" & ")

            is ConeTypeParameterType -> (if (anonymous) "T" else type.lookupTag.name.asString()) + mark

            is ConeClassLikeType -> {
                val arguments = if (type.typeArguments.isEmpty()) {
                    ""
                } else {
                    type.typeArguments.joinToString(", ", "<", ">") { projection(it, anonymous) }
                }
                type.lookupTag.classId.asFqNameString() + arguments + mark
            }

            else -> "<captured>"
        }
    }

    private fun projection(argument: ConeTypeProjection, anonymous: Boolean): String = when (argument.kind) {
        ProjectionKind.STAR -> "*"
        ProjectionKind.IN -> (if (anonymous) "" else "in ") + render(argument.type!!, anonymous)
        ProjectionKind.OUT -> (if (anonymous) "" else "out ") + render(argument.type!!, anonymous)
        ProjectionKind.INVARIANT -> render(argument.type!!, anonymous)
    }

    private fun emit(source: KtSourceElement, offset: Int, kind: String, value: String, name: String) {
        val (line, column) = file.sourceFileLinesMapping!!.getLineAndColumnByOffset(offset)
        val origin = if (source.kind is KtFakeSourceElementKind) "implicit" else "written"
        lines.append(listOf(file.sourceFile!!.path, line + 1, column + 1, kind, origin, name, value).joinToString("\t", postfix = "\n"))
    }
}
