/** Asks Gradle and its plugins what they may fail to answer, and notes each failure. */
class Answers {

    final List<String> problems = []

    /** Takes an exception, or a failure of the tooling API. */
    static String describe(Object failure) {
        String line = failure.message?.readLines()?.find() ?: failure.class.name
        Object inner = failure instanceof Throwable ? failure.cause : failure.causes.find()
        String cause = inner == null ? line : describe(inner)
        return cause.startsWith(line) ? cause : "${line} ${cause}"
    }

    /** For a question that may have no answer before other tasks have run, and whose fallback is the cautious answer. */
    static Object quietly(Object fallback, Closure<?> query) {
        try {
            return query()
        } catch (GradleException | IllegalStateException | IOException ignored) {
            return fallback
        }
    }

    Object attempt(String subject, Closure<?> query) {
        try {
            return query()
        } catch (GradleException | GroovyRuntimeException | IllegalStateException | ReflectiveOperationException failure) {
            problems << "Gradle could not give ${subject}: ${describe(failure)}".toString()
        }
        return null
    }

}
