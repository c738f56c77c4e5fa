# Builds a program for a board, as target/firmware/BOARD/PROGRAM.elf:
#
#     make -C examples/firmware BOARD=microbit learn

BOARD = microbit
ROOT = ../..
OUT = $(ROOT)/target/firmware/$(BOARD)

include boards/$(BOARD)/board.mk

LIBRARY = $(ROOT)/target/archives/$(TARGET)/libposigram.a
SHARED = c/start.c c/wire.c c/ram.c c/model.c c/meter.c c/bus.c boards/$(BOARD)/board.c

CARGO = toolchain=$$($(ROOT)/scripts/targets $(TARGET)) && RUSTUP_TOOLCHAIN=$$toolchain cargo
CARGO_FLAGS = -q --target $(TARGET) --target-dir $(ROOT)/target
RUST_FIRMWARE = $(CARGO_FLAGS) --manifest-path rust/Cargo.toml --profile firmware
CFLAGS = -std=c11 -Os -g -Wall -Wextra -Wpedantic -Wconversion -Werror -ffreestanding \
	-ffunction-sections -fdata-sections -Ic -I$(ROOT)/include -include $(OUT)/metered.h
LDFLAGS = -nostdlib -Lboards/$(BOARD) -Tc/firmware.ld -Wl,--gc-sections,-z,noexecstack

export DEFMT_LOG = info

PROGRAMS = learn blocking monitor denis live live_learner live_monitor essentials
$(PROGRAMS): %: $(OUT)/%.elf

$(OUT)/%.elf: c/%.c $(LIBRARY) $(OUT)/metered.h $(wildcard c/* boards/*.h boards/$(BOARD)/*)
	$(CC) $(CFLAGS) $(LDFLAGS) -e start $< $(SHARED) $(LIBRARY) $(LIBC) -o $@

# No program: just the calls that it takes to learn and to monitor, linked to be measured.
ESSENTIALS = $(addprefix posigram_learner_,create try_push try_end request_model step model) \
	$(addprefix posigram_monitor_,init push end)
$(OUT)/essentials.elf: $(LIBRARY) c/firmware.ld Makefile
	$(CC) $(LDFLAGS) -e 0 $(ESSENTIALS:%=-Wl,--require-defined=%) $(LIBRARY) -o $@

# Cargo knows what is up to date.
rust:
	mkdir -p $(OUT)
	$(CARGO) build $(RUST_FIRMWARE)
	ln -sf ../../$(TARGET)/firmware/posigram-firmware $(OUT)/rust.elf

lint:
	$(CARGO) clippy $(RUST_FIRMWARE) -- -D warnings

$(LIBRARY): FORCE
	$(ROOT)/scripts/archive $(TARGET) >/dev/null

# For each function that gives a status, a macro that puts its calls under a meter.
$(OUT)/metered.h: $(ROOT)/include/posigram.h Makefile
	mkdir -p $(OUT)
	echo '#include "meter.h"' >$@
	sed -n 's/^PosigramStatus \([a-z0-9_]*\)(.*/#define \1(...) METERED("\1", \1(__VA_ARGS__))/p' \
		$< >>$@

.PHONY: $(PROGRAMS) rust lint FORCE
