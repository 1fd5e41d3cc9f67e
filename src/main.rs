#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kmp_sepcheck::trace::around(kmp_sepcheck::cli::main)
}
