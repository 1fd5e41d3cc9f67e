//! The options of the all-open, no-arg and Parcelize plugins. Follows `AllOpenPluginNames` and its siblings.

use super::Arguments;
use crate::project::{Module, PARCELIZE_PLUGIN};

/// The annotations that the plugin is told to look for, by name or by a preset.
pub(super) fn annotations(arguments: &Arguments, plugin: &str) -> Vec<String> {
    let options = arguments.values("-P").flat_map(|list| list.split(','));
    let own = options
        .filter_map(|it| it.strip_prefix("plugin:org.jetbrains.kotlin.")?.strip_prefix(plugin)?.strip_prefix(':'));
    let names = own.flat_map(|option| match option.split_once('=') {
        Some(("annotation" | "additionalAnnotation", name)) => vec![name],
        Some(("preset", name)) => preset(name).to_vec(),
        _ => Vec::new(),
    });
    names.map(str::to_owned).collect()
}

pub(super) fn parcel_annotations(arguments: &Arguments, module: &Module) -> Vec<String> {
    let own =
        module.plugins.iter().filter(|id| *id == PARCELIZE_PLUGIN).map(|_| "kotlinx.parcelize.Parcelize".to_owned());
    own.chain(annotations(arguments, "parcelize")).collect()
}

fn preset(name: &str) -> &'static [&'static str] {
    match name {
        "spring" => &[
            "org.springframework.stereotype.Component",
            "org.springframework.transaction.annotation.Transactional",
            "org.springframework.scheduling.annotation.Async",
            "org.springframework.cache.annotation.Cacheable",
            "org.springframework.boot.test.context.SpringBootTest",
            "org.springframework.validation.annotation.Validated",
        ],
        "quarkus" => &["javax.enterprise.context.ApplicationScoped", "javax.enterprise.context.RequestScoped"],
        "micronaut" => &[
            "io.micronaut.aop.Around",
            "io.micronaut.aop.Introduction",
            "io.micronaut.aop.InterceptorBinding",
            "io.micronaut.aop.InterceptorBindingDefinitions",
        ],
        "jpa" => &[
            "javax.persistence.Entity",
            "javax.persistence.Embeddable",
            "javax.persistence.MappedSuperclass",
            "jakarta.persistence.Entity",
            "jakarta.persistence.Embeddable",
            "jakarta.persistence.MappedSuperclass",
        ],
        _ => &[],
    }
}
