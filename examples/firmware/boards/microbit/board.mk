TARGET = thumbv6m-none-eabi
CC = arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb
LIBC = -lc_nano -lgcc
