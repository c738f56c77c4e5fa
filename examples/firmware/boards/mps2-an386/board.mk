TARGET = thumbv7em-none-eabihf
CC = arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
LIBC = -lc_nano -lgcc
