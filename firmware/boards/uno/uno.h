/* An ATmega328P at 16 MHz (Arduino Uno or Nano) under a CNC Shield V3. */
#ifndef UNO_H
#define UNO_H

#include <avr/interrupt.h>
#include <avr/io.h>

#include "board.h"

#define STEP _BV(PD2)       /* D2 */
#define DIRECTION _BV(PD5)  /* D5 */
#define DISABLE _BV(PB0)    /* D8 */
#define LOW_LIMIT _BV(PB1)  /* D9, closed to ground when all is well, like the next two */
#define HIGH_LIMIT _BV(PB2) /* D10 */
#define STOP_SENSE _BV(PC0) /* A0 */
#define MUX_RESET _BV(PC3)  /* A3 */
#define SDA _BV(PC4)        /* A4 */
#define SCL _BV(PC5)        /* A5 */

#define BARRIER() __asm__ volatile("" ::: "memory")

/* Set by an interrupt that leaves work for the main loop. */
extern volatile bool work_waiting;
extern volatile uint8_t clock_ms;

void clock_init(void);
/* Waits until there is work, which is at most a millisecond. It sleeps unless the ADC is on. */
void idle(void);

void watchdog_init(void);
void watchdog_feed(void);
uint8_t reset_cause(void);

void uart_init(void);

void stepper_init(void);
/* Timer1's period for `steps` in one tick: a long division, so it is done ahead of the tick. */
uint16_t stepper_period(uint8_t steps);
/* With interrupts off. False if the last move had not been made. */
bool stepper_start(uint8_t steps, uint16_t period, bool up);

void sensors_init(void);
void sensors_sweep(void);

#endif
