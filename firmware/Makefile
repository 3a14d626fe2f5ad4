# make            builds build/shaketable-uno.hex
# make prebuilt   also replaces the committed hex, which `shaketable flash` writes
# make check      warnings as errors, cppcheck, and the committed hex against a fresh build
# The other targets are built on demand by ./emulate and the tests. .ci/run lists the packages.

ARDUINO ?= /usr/share/arduino/hardware/arduino/avr
SIMAVR_INCLUDE ?= /usr/include/simavr

CORE := $(sort $(wildcard core/*.c))
UNO := $(sort $(wildcard boards/uno/*.c))
NATIVE := $(sort $(wildcard emulator/native/*.c))
HEADERS := $(wildcard core/*.h boards/uno/*.h) Makefile
WARNINGS := -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wundef -Werror
AVR := -mmcu=atmega328p -DF_CPU=16000000UL

.PHONY: all prebuilt check clean
.DELETE_ON_ERROR:

all: build/shaketable-uno.hex

build:
	mkdir -p $@

build/shaketable-uno.elf: $(CORE) $(UNO) $(HEADERS) | build
	avr-gcc $(AVR) $(WARNINGS) -O2 -fno-strict-aliasing -ffunction-sections -Wl,--gc-sections -Icore -o $@ $(CORE) $(UNO)

build/%.hex: build/%.elf
	avr-objcopy -O ihex -j .text -j .data -j .version $< $@

prebuilt: build/shaketable-uno.hex
	cp $< prebuilt/

build/libemulator.so: $(NATIVE) $(wildcard emulator/native/*.h) Makefile | build
	$(CC) $(WARNINGS) -O2 -fPIC -shared -isystem $(SIMAVR_INCLUDE) -o $@ $(NATIVE) -lsimavr -lm

# Arduino's bootloaders, from Debian's sources. With its start-up blinks Optiboot no longer fits its 512 bytes.
build/optiboot.elf: $(ARDUINO)/bootloaders/optiboot/optiboot.c | build
	avr-gcc $(AVR) -w -Os -fno-inline-small-functions -fno-split-wide-types -DLED_START_FLASHES=0 -DBAUD_RATE=115200 \
	    -nostartfiles -nostdlib -Wl,--relax,--gc-sections,--section-start=.text=0x7e00,--section-start=.version=0x7ffe \
	    -o $@ $<

build/old-nano.elf: $(ARDUINO)/bootloaders/atmega/ATmegaBOOT_168.c | build
	avr-gcc $(AVR) -w -Os '-DMAX_TIME_COUNT=F_CPU>>4' -DNUM_LED_FLASHES=1 -DBAUD_RATE=57600 \
	    -Wl,--section-start=.text=0x7800 -o $@ $<

build/core-under-sanitizers: $(CORE) ../tests/firmware/native_board.c $(HEADERS) | build
	$(CC) $(WARNINGS) -Wconversion -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Icore \
	    -o $@ $(filter %.c,$^)

check: build/shaketable-uno.hex build/libemulator.so build/core-under-sanitizers
	cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --inline-suppr --std=c11 \
	    --platform=avr8 --library=avr -DF_CPU=16000000UL '-DISR(vector,...)=void vector(void)' -Icore core boards/uno
	cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --std=c11 emulator/native
	@cmp $< prebuilt/shaketable-uno.hex || { echo "The committed hex is out of date: run make -C firmware prebuilt"; exit 1; }
	avr-size --format=avr --mcu=atmega328p build/shaketable-uno.elf

clean:
	rm -rf build
