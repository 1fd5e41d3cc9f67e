//! Picks from a compile task's arguments those that bear on what the code means.

use itertools::Itertools;

/// Options that are followed by a value. The model keeps each as one `-name=value`.
const OPTIONS_WITH_VALUE: [&str; 3] = ["-opt-in", "-language-version", "-api-version"];
const SWITCHES: [&str; 2] = ["-progressive", "-no-jdk"];

/// Advanced options that the model expresses itself, or that concern only the output.
const IGNORED_PREFIXES: [&str; 12] = [
    "-Xallow-no-source-files",
    "-Xcommon-sources",
    "-Xcompiler-plugin",
    "-Xfragment",
    "-Xfriend-",
    "-Xir-",
    "-Xklib-",
    "-Xmulti-platform",
    "-Xplugin",
    "-Xreport-perf",
    SEPARATE_COMPILATION,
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

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_language_settings_and_drops_the_rest() {
        let given = "-d out -jvm-target 17 -Xfragments=commonMain -Xmulti-platform -opt-in a.B -opt-in=c.D -Werror \
                     -language-version 2.1 -progressive -Xplugin=x.jar -Xcontext-parameters -XXLanguage:+Foo \
                     -progressive";
        let given: Vec<String> = given.split_whitespace().map(str::to_owned).collect();
        assert_eq!(
            super::relevant(&given).join(" "),
            "-opt-in=a.B -opt-in=c.D -language-version=2.1 -progressive -Xcontext-parameters -XXLanguage:+Foo"
        );
    }
}
