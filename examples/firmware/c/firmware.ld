INCLUDE memory.x

SECTIONS {
    .boot : { KEEP(*(.boot)) } > FLASH

    /* Apart, so that its size can be read off. It includes memcpy and the arithmetic helpers. */
    .posigram : { *libposigram.a:*(.text* .rodata* .srodata*) } > FLASH

    .text : { *(.text* .rodata* .srodata*) . = ALIGN(4); } > FLASH

    /* First in RAM, so that an overflow runs into no data. */
    .stack (NOLOAD) : { stack_start = .; . += 2K; stack_end = .; } > RAM

    .data : { data_start = .; *(.data* .sdata*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.bss* .sbss* COMMON) . = ALIGN(4); free_start = .; } > RAM

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame*) }
}

data_image = LOADADDR(.data);
free_end = ORIGIN(RAM) + LENGTH(RAM);
