# Builds the example with a copy of FreeRTOS 11, and runs it on an emulated Cortex-M4:
#
#     make FREERTOS=path/to/FreeRTOS-Kernel run

KIT = ../..
PORT = $(FREERTOS)/portable/GCC/ARM_CM4F
KERNEL = $(addprefix $(FREERTOS)/,tasks.c queue.c list.c) $(PORT)/port.c

CC = arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard --specs=nano.specs --specs=rdimon.specs
CFLAGS = -std=c11 -Os -Wall -Wextra -Werror -I. -I$(KIT)/include -I$(FREERTOS)/include -I$(PORT)

firmware.elf: main.c board.c $(wildcard *.h) board.ld
	$(if $(FREERTOS),,$(error set FREERTOS to the folder of the FreeRTOS kernel))
	$(CC) $(CFLAGS) $(CPPFLAGS) -T board.ld -Wl,--gc-sections main.c board.c $(KERNEL) \
		$(KIT)/lib/thumbv7em-none-eabihf/libposigram.a -o $@

# An instruction takes 64 ns.
run: firmware.elf
	qemu-system-arm -machine mps2-an386 -display none -semihosting -icount shift=6,sleep=off -kernel $<

.PHONY: run
