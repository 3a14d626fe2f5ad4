/* An ATmega328P for the emulator. simavr supplies the processor, timers, ADC, EEPROM and self-programming. The parts
 * that it gets wrong (see docs/developing.md) are replaced here, from the datasheet. emulator/chip.py is the caller. */
#ifndef CHIP_H
#define CHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <sim_avr.h>

#define CPU_HZ 16000000
#define LINE_BYTES 65536 /* 16-bit indices wrap by themselves */
#define HISTORY 256

/* Data addresses. */
enum {
    PINB = 0x23, DDRB, PORTB, PINC, DDRC, PORTC, PIND, DDRD, PORTD,
    TIFR0 = 0x35, TIFR1, TIFR2,
    MCUSR = 0x54, WDTCSR = 0x60,
    TIMSK0 = 0x6E, TIMSK1, TIMSK2,
    ADCL = 0x78, ADCH, ADCSRA,
    TWBR = 0xB8, TWSR, TWDR = 0xBB, TWCR,
    UCSR0A = 0xC0, UCSR0B, UBRR0L = 0xC4, UBRR0H, UDR0
};
enum { POWER_ON = 1, RESET_PIN = 2, WATCHDOG_RESET = 8 };
enum { BUS_ADDRESS, BUS_WRITE, BUS_READ, BUS_STOP, BUS_MUX_RESET, BUS_CLOCK, ADC_MILLIVOLTS };

/* Shared with Python, field for field. */
typedef struct {
    int64_t cycle, asleep_cycles, overruns, resets, watchdog_resets;
    int64_t motor_steps, switch_steps, host_baud;
    int64_t forced_inputs; /* flags of STATUS */
    int64_t stalled, reversed, sda_low, scl_low, tracing;
} World;

typedef struct {
    uint16_t head, tail;
    uint8_t bytes[LINE_BYTES];
} Line;

typedef struct {
    World world;
    avr_t *avr;
    int (*ask)(int event, int value); /* the parts on the bus and the ADC pins */
    uint16_t converting, converted;
    uint8_t reset_due;
    bool run_over;
    uint8_t hang_due;
    avr_cycle_count_t frozen_until;

    struct {
        Line inward, outward;
        uint16_t fifo[3]; /* two bytes and the shift register; bit 8 is a framing error */
        uint8_t held, shifting, waiting;
        bool sending, receiving;
        avr_cycle_count_t deaf_until[2];
    } uart;
    struct {
        uint8_t action;
        bool owned, addressing, reading;
    } twi;
    avr_cycle_count_t watchdog_open_until;
    struct {
        uint8_t levels;
        int64_t *trace, traced, room;
    } pins;
    struct {
        int states, outputs, input;
        int64_t step_cycles, steps_done, motor_steps;
        double speed_per_step, *transition, *observer, *state, *history;
    } plant;
} Chip;

#define REG(address) (chip->avr->data[address])

void hook(Chip *chip, avr_io_addr_t address, avr_io_read_t read, avr_io_write_t write);

void uart_attach(Chip *chip);
void uart_reset(Chip *chip);
void twi_attach(Chip *chip);
void twi_reset(Chip *chip);
void watchdog_attach(Chip *chip);
void watchdog_reset(Chip *chip);
void pins_attach(Chip *chip);
void pins_update(Chip *chip);
void plant_catch_up(Chip *chip);

/* Ends simavr's batch of instructions, so that a changed interrupt flag is seen at once. */
static inline void look_again(Chip *chip)
{
    chip->avr->run_cycle_count = 0;
}

#endif
