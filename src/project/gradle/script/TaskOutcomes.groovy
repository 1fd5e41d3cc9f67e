import groovy.json.JsonOutput
import org.gradle.tooling.events.FailureResult
import org.gradle.tooling.events.FinishEvent
import org.gradle.tooling.events.OperationCompletionListener
import org.gradle.tooling.events.task.TaskFinishEvent

/** Writes a line of JSON for each task that ends. A task cannot ask another, since the configuration cache parts them. */
abstract class TaskOutcomes implements BuildService<Log>, OperationCompletionListener {

    static void record(Gradle build, File file) {
        Provider<TaskOutcomes> service = build.sharedServices.registerIfAbsent('kmpSepcheckOutcomes', TaskOutcomes) { Object spec ->
            spec.parameters.file.set(file)
        }
        build.services.get(BuildEventsListenerRegistry).onTaskCompletion(service)
    }

    @Override
    void onFinish(FinishEvent event) {
        if (event instanceof TaskFinishEvent) {
            Object failure = event.result instanceof FailureResult ? event.result.failures.find() : null
            String cause = failure == null ? null : Answers.describe(failure.causes.find() ?: failure)
            parameters.file.get().asFile.append(JsonOutput.toJson([task: event.descriptor.taskPath, failure: cause]) + '\n', 'UTF-8')
        }
    }

    interface Log extends BuildServiceParameters {

        RegularFileProperty getFile()

    }

}
