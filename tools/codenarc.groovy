// The rules that `tools/lint` holds the Gradle init scripts to.
ruleset {
    ['basic', 'braces', 'exceptions', 'groovyism', 'imports', 'naming', 'unused'].each { String name ->
        ruleset("rulesets/${name}.xml")
    }
    ruleset('rulesets/unnecessary.xml') {
        // The scripts follow the opposite convention, which the next rule checks.
        exclude 'UnnecessaryReturnKeyword'
    }
    ImplicitReturnStatement
}
