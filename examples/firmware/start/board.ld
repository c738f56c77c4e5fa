/* Enough to run on a micro:bit under QEMU or a debugger, which loads the variables too. A real project
   has its chip's own script and start-up code. */
ENTRY(_start)

MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 256K
    RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

SECTIONS {
    .text : {
        LONG(ORIGIN(RAM) + LENGTH(RAM))
        LONG(_start | 1)
        KEEP(*(.init))
        KEEP(*(.fini))
        *(.text* .rodata*)
    } > FLASH
    .data : { *(.data*) } > RAM
    .bss : { __bss_start__ = .; *(.bss* COMMON) __bss_end__ = .; end = .; __end__ = .; } > RAM
}
