/* Timer0 beats every millisecond. Every fifth beat is a tick, and the beat before it plans that tick's move. */
#include <avr/sleep.h>

#include "device.h"
#include "uno.h"

#define BEATS_PER_TICK (1000 / TICK_HZ)

volatile bool work_waiting;
volatile uint8_t clock_ms;

static volatile bool locked, plan_due, planned, late;
static volatile uint8_t inputs;
static struct {
    uint16_t period;
    uint8_t steps;
    bool up, hold;
} next;

static uint8_t read_inputs(void)
{
    return (uint8_t)((PINB & LOW_LIMIT ? LOW_SWITCH : 0) | (PINB & HIGH_LIMIT ? HIGH_SWITCH : 0)
                     | (PINC & STOP_SENSE ? STOP_PRESSED : 0));
}

/* Switch wires run beside the motor's, so an input must read the same at three beats in a row. */
static void debounce(void)
{
    static uint8_t last, before_last, steady;
    const uint8_t now = read_inputs();
    steady = (uint8_t)((now & last & before_last) | (steady & (now | last | before_last)));
    before_last = last;
    last = now;
    /* What opened since the last plan counts, even if it has closed again. */
    inputs |= steady;
}

static void plan(void)
{
    cli();
    const uint8_t seen = inputs;
    const bool was_late = late;
    inputs = 0;
    late = false;
    sei();
    const Move move = device_plan(seen, was_late);
    next.up = move.steps > 0;
    next.steps = (uint8_t)(next.up ? move.steps : -move.steps);
    next.period = stepper_period(next.steps);
    next.hold = move.hold;
    BARRIER();
    planned = true;
}

void board_lock(void)
{
    locked = true;
    BARRIER();
}

void board_unlock(void)
{
    cli();
    if (plan_due) {
        plan_due = false;
        sei();
        plan();
    }
    locked = false;
    sei();
}

ISR(TIMER0_COMPA_vect, ISR_NOBLOCK)
{
    static uint8_t beat;
    if (++beat == BEATS_PER_TICK) {
        beat = 0;
        if (planned) {
            planned = false;
            cli();
            if (!stepper_start(next.steps, next.period, next.up))
                late = true;
            sei();
            if (next.hold)
                PORTB &= (uint8_t)~DISABLE;
            else
                PORTB |= DISABLE;
            if (device_tick())
                sensors_sweep();
        } else {
            late = true;
        }
    }
    debounce();
    if (beat == BEATS_PER_TICK - 1) {
        if (locked)
            plan_due = true;
        else
            plan();
    }
    clock_ms++;
    work_waiting = true;
}

void clock_init(void)
{
    PORTB |= LOW_LIMIT | HIGH_LIMIT;
    PORTC |= STOP_SENSE;
    TCCR0A = _BV(WGM01);
    OCR0A = F_CPU / 64 / 1000 - 1;
    TCCR0B = _BV(CS01) | _BV(CS00);
    TIFR0 = _BV(OCF0A);
    TIMSK0 = _BV(OCIE0A);
    SMCR = _BV(SE); /* idle mode, in which every timer runs */
}

void idle(void)
{
    /* Entering Idle with the ADC on starts a conversion. One that is still running when a sensor's slot begins would
     * give that sensor the previous pin's value. */
    if (ADCSRA & _BV(ADEN)) {
        while (!work_waiting)
            BARRIER();
        return;
    }
    cli();
    while (!work_waiting) {
        sei(); /* takes effect after the next instruction, so no wake-up is missed */
        sleep_cpu();
        cli();
    }
    sei();
}
