//! The emulated boards.

use std::fmt;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

/// A machine of QEMU, by the name that QEMU and `boards/` give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Board {
    /// Cortex-M0, with 16 KiB of RAM
    Microbit,
    /// Cortex-M4
    Mps2An386,
    /// RISC-V, RV32IMC
    Virt,
}

/// An Arm board's timer must tick more than once in an instruction, so each is made to take 2⁷ ns.
const ARM_SHIFT: u32 = 7;

impl Board {
    /// How far the board's clock runs in one instruction.
    pub fn ticks_per_instruction(self) -> f64 {
        let at_megahertz = |rate: f64| rate * f64::from(1 << ARM_SHIFT) / 1000.0;
        match self {
            Self::Microbit => at_megahertz(16.0),
            Self::Mps2An386 => at_megahertz(25.0),
            Self::Virt => 1.0,
        }
    }

    /// Runs `elf` until it resets the board, and gives what it wrote to the UART.
    ///
    /// Nothing in a run depends on the time of day, so the same input gives the same output.
    /// It reads `input` by semihosting, and the flash holds `stored` at `address`.
    pub fn run(self, elf: &Path, input: &[u8], stored: &[u8], address: u64) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        fs::write(folder.path().join("input"), input)?;
        let (emulator, package, shift) = match self {
            Self::Virt => ("qemu-system-riscv32", "qemu-system-misc", 0),
            _ => ("qemu-system-arm", "qemu-system-arm", ARM_SHIFT),
        };
        let mut qemu = Command::new(emulator);
        qemu.current_dir(&folder);
        qemu.args(["-machine", &self.to_string(), "-icount", &format!("shift={shift},sleep=off")]);
        qemu.args(["-no-reboot", "-display", "none", "-monitor", "none", "-semihosting"]);
        qemu.args(["-serial", "file:output"]);
        qemu.arg("-kernel").arg(elf);
        if self == Self::Virt {
            qemu.args(["-bios", "none"]);
        }
        if !stored.is_empty() {
            fs::write(folder.path().join("stored"), stored)?;
            qemu.args(["-device", &format!("loader,file=stored,addr={address},force-raw=on")]);
        }
        let output = qemu
            .output()
            .with_context(|| format!("cannot start {emulator}, which Debian has in {package}"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{emulator} failed: {}", complaint.trim());
        Ok(fs::read(folder.path().join("output"))?)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
