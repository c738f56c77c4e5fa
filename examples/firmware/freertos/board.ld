/* Arm's MPS2 under QEMU or a debugger, which loads the variables too. STORE keeps its bytes over a reset. */
ENTRY(reset)

MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 1M
    STORE : ORIGIN = 0x00100000, LENGTH = 64K
    RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}

store = ORIGIN(STORE);
stack_end = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
    .text : { KEEP(*(.vectors)) KEEP(*(.init)) KEEP(*(.fini)) *(.text* .rodata*) } > FLASH
    .data : { *(.data*) } > RAM
    .bss : { __bss_start__ = .; *(.bss* COMMON) __bss_end__ = .; end = .; __end__ = .; } > RAM
}
