import org.gradle.api.artifacts.component.ComponentIdentifier
import org.gradle.api.artifacts.component.ProjectComponentIdentifier
import org.gradle.api.artifacts.result.DependencyResult
import org.gradle.api.artifacts.result.ResolvedArtifactResult
import org.gradle.api.artifacts.result.ResolvedComponentResult
import org.gradle.api.artifacts.result.ResolvedDependencyResult
import org.gradle.api.artifacts.result.ResolvedVariantResult
import org.gradle.api.artifacts.result.UnresolvedDependencyResult

/** A resolved configuration: its graph, and the files of its libraries. */
class ResolutionFacts {

    static Map<String, Object> of(Configuration configuration, ExportDepth depth) {
        if (depth == ExportDepth.NAMES) {
            return [:]
        }
        Object graph = configuration.incoming.resolutionResult
        Set<ResolvedComponentResult> components = graph.allComponents
        List<Throwable> failures = graph.allDependencies.findAll { DependencyResult edge -> edge instanceof UnresolvedDependencyResult }*.failure
        Map<String, Object> facts = [
            edges: edges(graph.root),
            components: components.collectEntries { ResolvedComponentResult component ->
                [idOf(component.id), [
                    module: "${component.moduleVersion?.group}:${component.moduleVersion?.name}".toString(),
                    project: component.id instanceof ProjectComponentIdentifier,
                    edges: edges(component),
                ]]
            },
        ]
        if (depth == ExportDepth.WHOLE) {
            Set<String> order = [] as LinkedHashSet
            ArtifactCollection artifacts = librariesOf(configuration, components, order)
            facts += [artifacts: artifacts.collect { ResolvedArtifactResult artifact -> artifactFacts(artifact) }, order: order]
            failures = failures ?: artifacts.failures.toList()
        }
        return facts + [failures: failures.collect { Throwable failure -> Answers.describe(failure) }]
    }

    /** The filter meets every component in classpath order, which nothing else tells for those that it drops. */
    private static ArtifactCollection librariesOf(Configuration configuration, Set<ResolvedComponentResult> components, Set<String> order) {
        // These are read from source. Asking for their files could run a transform on what is not built yet.
        Set<ComponentIdentifier> fromSource = components.findAll { ResolvedComponentResult component ->
            component.id instanceof ProjectComponentIdentifier && component.variants.every { ResolvedVariantResult variant ->
                variant.displayName == configuration.name || variant.displayName ==~ /(?i).*apiElements/
            }
        }*.id
        return configuration.incoming.artifactView { Object view ->
            view.lenient(true)
            view.componentFilter { ComponentIdentifier id ->
                order << idOf(id)
                !fromSource.contains(id)
            }
        }.artifacts
    }

    private static Map<String, String> artifactFacts(ResolvedArtifactResult artifact) {
        AttributeContainer attributes = artifact.variant.attributes
        Attribute<?> platform = attributes.keySet().find { Attribute<?> key -> key.name == 'org.jetbrains.kotlin.platform.type' }
        return [
            component: idOf(artifact.id.componentIdentifier),
            file: artifact.file.path,
            platformType: platform == null ? null : attributes.getAttribute(platform).toString(),
        ]
    }

    private static String idOf(ComponentIdentifier id) {
        return id instanceof ProjectComponentIdentifier ? id.buildTreePath : id.displayName
    }

    private static List<Map<String, String>> edges(ResolvedComponentResult component) {
        return component.dependencies
            .findAll { DependencyResult edge -> edge instanceof ResolvedDependencyResult && !edge.constraint }
            .collect { ResolvedDependencyResult edge ->
                [to: idOf(edge.selected.id), requested: edge.requested.displayName, variant: edge.resolvedVariant?.displayName ?: '']
            }
    }

}
