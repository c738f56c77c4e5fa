//! Posigram's C ABI as a static and a shared library.
//!
//! The functions live in `posigram::ffi`. This shell adds only the panic handler that a target
//! without an operating system needs, so that `posigram` itself stays a plain Rust library.

#![cfg_attr(any(target_os = "none", target_os = "unknown"), no_std)]

pub use posigram::ffi::*;

#[cfg(any(target_os = "none", target_os = "unknown"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    #[cfg(feature = "panic-proof")]
    {
        unsafe extern "C" {
            /// Defined nowhere, so a program links only if nothing can panic.
            safe fn posigram_panic_is_reachable() -> !;
        }
        posigram_panic_is_reachable()
    }
    #[cfg(not(feature = "panic-proof"))]
    loop {
        core::hint::spin_loop();
    }
}
