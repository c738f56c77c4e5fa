TARGET = riscv32imc-unknown-none-elf
CC = riscv64-unknown-elf-gcc -march=rv32imc_zicsr -mabi=ilp32
