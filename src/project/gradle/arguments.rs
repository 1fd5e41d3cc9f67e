//! Picks from a compile task's arguments those that bear on what the code means, and on whether it compiles.

use itertools::Itertools;

/// Options that are followed by a value. The model keeps each as one `-name=value`.
const OPTIONS_WITH_VALUE: [&str; 5] = ["-opt-in", "-language-version", "-api-version", "-jvm-target", "-jvm-default"];
const SWITCHES: [&str; 5] = ["-progressive", "-no-jdk", "-Werror", "-Wextra", "-nowarn"];

/// Advanced options that the model expresses itself, or that concern only the output.
const IGNORED_PREFIXES: [&str; 18] = [
    "-Xallow-no-source-files",
    "-Xcommon-sources",
    "-Xcompiler-plugin",
    "-Xfragment",
    "-Xfriend-",
    "-Xir-",
    "-Xklib-",
    "-Xkonan-data-dir",
    "-Xlegacy-metadata",
    "-Xmetadata-klib",
    "-Xmulti-platform",
    "-Xplugin",
    "-Xrefines-paths",
    "-Xreport-perf",
    SEPARATE_COMPILATION,
    "-Xshort-module-name",
    "-Xtarget-platform",
    "-Xwasm",
];

pub(super) const SEPARATE_COMPILATION: &str = "-Xseparate-kmp-compilation";

pub(super) fn relevant(arguments: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let name = argument.split('=').next().unwrap_or_default();
        if OPTIONS_WITH_VALUE.contains(&argument.as_str()) {
            kept.extend(arguments.next().map(|value| format!("{argument}={value}")));
        } else if OPTIONS_WITH_VALUE.contains(&name)
            || SWITCHES.contains(&name)
            || name.starts_with("-X") && !IGNORED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        {
            kept.push(argument.clone());
        }
    }
    kept.into_iter().unique().collect()
}

/// The relevant ones that are not among the module's.
pub(super) fn beside(of_module: &[String], arguments: &[String]) -> Vec<String> {
    relevant(arguments).into_iter().filter(|argument| !of_module.contains(argument)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_language_settings_and_drops_the_rest() {
        let given = "-d out -jvm-target 17 -Xfragments=commonMain -Xmulti-platform -opt-in a.B -opt-in=c.D -Werror \
                     -language-version 2.1 -progressive -Xplugin=x.jar -Xcontext-parameters -XXLanguage:+Foo \
                     -progressive -nowarn -Xwarning-level=DEPRECATION:error";
        let given: Vec<String> = given.split_whitespace().map(str::to_owned).collect();
        assert_eq!(
            super::relevant(&given).join(" "),
            "-jvm-target=17 -opt-in=a.B -opt-in=c.D -Werror -language-version=2.1 -progressive -Xcontext-parameters \
             -XXLanguage:+Foo -nowarn -Xwarning-level=DEPRECATION:error"
        );
    }
}
