/* Making, resetting and running the chip, and its interrupts. */
#include "chip.h"

#include <stdlib.h>
#include <string.h>

#include <avr_adc.h>
#include <avr_eeprom.h>
#include <sim_core.h>

#define RAM_START 0x100
#define UNTOUCHED 0xA5
#define ENTRY_CYCLES 4
#define ADEN 128
#define ADSC 64
#define ADIF 16
#define SPIN_ADDRESS 0x77FE /* the last word below either bootloader */

void hook(Chip *chip, avr_io_addr_t address, avr_io_read_t read, avr_io_write_t write)
{
    const int io = AVR_DATA_TO_IO(address);
    chip->avr->io[io].r.c = read;
    chip->avr->io[io].w.c = write;
    chip->avr->io[io].r.param = chip->avr->io[io].w.param = chip;
}

static void quiet(avr_t *avr, const int level, const char *format, va_list arguments)
{
    (void)avr, (void)level, (void)format, (void)arguments;
}

static void clear_flags(avr_t *avr, avr_io_addr_t address, uint8_t value, void *param)
{
    (void)param;
    avr->data[address] &= ~value;
}

static void convert(avr_irq_t *irq, uint32_t value, void *param)
{
    Chip *chip = param;
    union {
        avr_adc_mux_t mux;
        uint32_t value;
    } selected = {.mux = {0}};
    (void)irq;
    selected.value = value;
    chip->world.cycle = chip->avr->cycle;
    const int counts = chip->ask(ADC_MILLIVOLTS, selected.mux.src & 7) * 1024 / 5000;
    chip->converted = chip->converting;
    chip->converting = counts < 0 ? 0 : counts > 1023 ? 1023 : counts;
}

/* Until a conversion ends the register holds the one before, where simavr would show the new value at once. */
static uint8_t read_adc(avr_t *avr, avr_io_addr_t address, void *param)
{
    const Chip *chip = param;
    return (avr->data[ADCSRA] & ADSC ? chip->converted : chip->converting) >> (address == ADCH ? 8 : 0);
}

/* By the datasheet, entering Idle starts a conversion when the ADC is on. simavr leaves that out. */
static void convert_on_sleeping(avr_t *avr)
{
    const int io = AVR_DATA_TO_IO(ADCSRA);
    if ((avr->data[ADCSRA] & (ADEN | ADSC)) == ADEN)
        avr->io[io].w.c(avr, ADCSRA, (avr->data[ADCSRA] & ~ADIF) | ADSC, avr->io[io].w.param);
}

void chip_reset(Chip *chip, int cause)
{
    avr_t *avr = chip->avr;
    const avr_cycle_count_t cycle = avr->cycle;
    const uint8_t earlier = cause == POWER_ON ? 0 : REG(MCUSR);
    avr_reset(avr);
    avr->cycle = cycle;
    avr->run_cycle_limit = 1000;
    REG(MCUSR) = earlier | cause;
    if (cause == POWER_ON)
        memset(avr->data + RAM_START, UNTOUCHED, avr->ramend + 1 - RAM_START);
    chip->reset_due = chip->hang_due = 0;
    chip->frozen_until = 0;
    chip->world.resets++;
    chip->world.watchdog_resets += cause == WATCHDOG_RESET;
    uart_reset(chip);
    twi_reset(chip);
    watchdog_reset(chip);
    pins_update(chip);
}

Chip *chip_new(const uint8_t *flash, int start, uint8_t *eeprom, int eeprom_bytes, int (*ask)(int, int))
{
    Chip *chip = calloc(1, sizeof *chip);
    if (!chip)
        return NULL;
    avr_global_logger_set(quiet);
    avr_t *avr = chip->avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr->frequency = CPU_HZ;
    avr->vcc = avr->avcc = avr->aref = 5000;
    memcpy(avr->flash, flash, avr->flashend + 1);
    avr->codeend = avr->flashend;
    avr->reset_pc = start;
    avr_ioctl(avr, AVR_IOCTL_EEPROM_SET, &(avr_eeprom_desc_t){eeprom, 0, eeprom_bytes});
    chip->ask = ask;
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER), convert, chip);
    hook(chip, ADCL, read_adc, NULL);
    hook(chip, ADCH, read_adc, NULL);
    for (int timer = 0; timer < 3; timer++)
        hook(chip, TIFR0 + timer, NULL, clear_flags);
    uart_attach(chip);
    twi_attach(chip);
    watchdog_attach(chip);
    pins_attach(chip);
    return chip;
}

void chip_free(Chip *chip)
{
    avr_terminate(chip->avr);
    free(chip->pins.trace);
    free(chip);
}

/* The first vector whose flag and enable are both set, or 0. Flags that the hardware clears on entry are cleared. */
static int accept_interrupt(Chip *chip)
{
    static const struct {
        uint8_t flags, enables, flag, enable, vector, clears;
    } sources[] = {
        {WDTCSR, WDTCSR, 0x80, 0x40, 6, 0xC0}, {TIFR2, TIMSK2, 2, 2, 7, 2},      {TIFR2, TIMSK2, 4, 4, 8, 4},
        {TIFR2, TIMSK2, 1, 1, 9, 1},           {TIFR1, TIMSK1, 2, 2, 11, 2},     {TIFR1, TIMSK1, 4, 4, 12, 4},
        {TIFR1, TIMSK1, 1, 1, 13, 1},          {TIFR0, TIMSK0, 2, 2, 14, 2},     {TIFR0, TIMSK0, 4, 4, 15, 4},
        {TIFR0, TIMSK0, 1, 1, 16, 1},          {UCSR0A, UCSR0B, 128, 128, 18, 0}, {UCSR0A, UCSR0B, 32, 32, 19, 0},
        {UCSR0A, UCSR0B, 64, 64, 20, 64},      {ADCSRA, ADCSRA, 16, 8, 21, 16},  {TWCR, TWCR, 128, 1, 24, 0},
    };
    uint8_t *data = chip->avr->data;
#pragma GCC unroll 16
    for (unsigned i = 0; i < sizeof sources / sizeof *sources; i++) {
        if ((data[sources[i].flags] & sources[i].flag) && (data[sources[i].enables] & sources[i].enable)) {
            data[sources[i].flags] &= ~sources[i].clears;
            return sources[i].vector;
        }
    }
    return 0;
}

static bool interrupt(Chip *chip)
{
    avr_t *avr = chip->avr;
    /* simavr marks the setting of I with -2. One more instruction runs before any interrupt. */
    if (avr->interrupt_state == -2) {
        avr->interrupt_state = -1;
        return false;
    }
    avr->interrupt_state = 0;
    const int vector = avr->sreg[S_I] ? accept_interrupt(chip) : 0;
    if (vector) {
        _avr_push_addr(avr, avr->pc);
        avr->sreg[S_I] = 0;
        avr->pc = vector * avr->vector_size;
        avr->cycle += avr->state == cpu_Sleeping ? 2 * ENTRY_CYCLES : ENTRY_CYCLES;
        avr->state = cpu_Running;
        look_again(chip);
    }
    return vector;
}

/* Only the flags in the registers count, so simavr's own list of pending interrupts is thrown away. */
static void forget_pending(avr_t *avr)
{
    avr_int_pending_t *list = &avr->interrupts.pending;
    for (; list->read != list->write; list->read = (list->read + 1) & 63)
        list->buffer[list->read]->pending = 0;
}

static void hang(Chip *chip)
{
    avr_t *avr = chip->avr;
    avr->flash[SPIN_ADDRESS] = 0xFF; /* rjmp to itself */
    avr->flash[SPIN_ADDRESS + 1] = 0xCF;
    avr->pc = SPIN_ADDRESS;
    avr->sreg[S_I] = chip->hang_due == 1;
    avr->state = cpu_Running;
    chip->hang_due = 0;
}

static avr_cycle_count_t end_run(avr_t *avr, avr_cycle_count_t when, void *param)
{
    (void)avr, (void)when;
    ((Chip *)param)->run_over = true;
    return 0;
}

void chip_run_until(Chip *chip, int64_t cycle)
{
    avr_t *avr = chip->avr;
    while ((int64_t)avr->cycle < cycle) {
        chip->run_over = false;
        avr_cycle_timer_register(avr, cycle - avr->cycle, end_run, chip);
        while (!chip->run_over && !chip->reset_due) {
            const bool frozen = avr->cycle < chip->frozen_until;
            if (avr->state == cpu_Running && !frozen) {
                avr->pc = avr_run_one(avr);
                if (avr->state == cpu_Sleeping)
                    convert_on_sleeping(avr);
            }
            const int state = avr->state;
            const avr_cycle_count_t quiet_cycles = avr_cycle_timer_process(avr);
            avr->state = state;
            forget_pending(avr);
            if (state == cpu_Sleeping && chip->hang_due)
                hang(chip);
            const bool alive = !frozen && (state == cpu_Running || state == cpu_Sleeping);
            if (alive && (interrupt(chip) || avr->state == cpu_Running))
                continue;
            if (!chip->run_over && !chip->reset_due) {
                avr->cycle += quiet_cycles;
                chip->world.asleep_cycles += alive ? quiet_cycles : 0;
            }
        }
        if (chip->reset_due)
            chip_reset(chip, chip->reset_due);
    }
    plant_catch_up(chip);
    chip->world.cycle = avr->cycle;
}

/* The main loop spins for ever from its next sleep. */
void chip_hang(Chip *chip, int interrupts_on)
{
    chip->hang_due = interrupts_on ? 1 : 2;
}

/* The processor does nothing for a while, as if held by an interrupt. Timers go on. */
void chip_freeze(Chip *chip, int64_t cycles)
{
    chip->frozen_until = chip->avr->cycle + cycles;
}

const uint8_t *chip_flash(const Chip *chip)
{
    return chip->avr->flash;
}

/* The gap between the variables and the deepest that the stack has been since power-on. */
int chip_untouched_ram(const Chip *chip)
{
    int longest = 0, run = 0;
    for (int address = RAM_START; address <= chip->avr->ramend; address++) {
        run = REG(address) == UNTOUCHED ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}
