/* The numbers of docs/protocol.md. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#define PROTOCOL 1
#define VERSION_MAJOR 0
#define VERSION_MINOR 1
#define VERSION_PATCH 2

#define TICK_HZ 200
#define QUEUE_LENGTH 256 /* the low byte of an index is its slot */
#define WINDOW_BYTES 192
#define RESERVE_BYTES 48
#define MAX_SPEED 200
#define MAX_TRAVEL 32000
#define MAX_SENSORS 6
#define MAX_SETPOINTS 16
#define NO_MUX 255
#define MUX_ADDRESS 0x70

enum {
    CMD_HELLO = 1,
    CMD_HEARTBEAT,
    CMD_STOP,
    CMD_CLEAR,
    CMD_SET_DRIVE,
    CMD_SET_SENSORS,
    CMD_PROBE,
    CMD_HOME,
    CMD_CENTRE,
    CMD_MOVE,
    CMD_PREPARE,
    CMD_SETPOINTS,
    CMD_START,
    CMD_REWIND
};

enum { REPORT_IDENTITY = 0x81, REPORT_REPLY, REPORT_STATUS, REPORT_SAMPLE };

enum { OK, BAD_STATE, BAD_VALUE, BUS_FULL, LINK_FULL, NO_ANSWER, TOO_LATE, UNKNOWN, BLOCKED, BUS_STUCK };

enum { UNCONFIGURED, LOST, READY, HOMING, MOVING, PLAYING, BRAKING, FAULT };

enum {
    FAULT_NONE,
    FAULT_HOST_SILENT,
    FAULT_STARVED,
    FAULT_TRAVEL,
    FAULT_SPEED,
    FAULT_ACCELERATION,
    FAULT_LIMIT,
    FAULT_STOP_PRESSED,
    FAULT_SENSOR,
    FAULT_BUS,
    FAULT_HOMING,
    FAULT_WATCHDOG,
    FAULT_LATE
};

enum { HOMING_NO_SWITCH, HOMING_TOO_SHORT, HOMING_WRONG_SWITCH };
enum { ENDING_OPEN, ENDING_COMPLETED, ENDING_STOPPED, ENDING_FAULT };
enum { POSITION_KNOWN = 1, LOW_SWITCH = 2, HIGH_SWITCH = 4, STOP_PRESSED = 8, MOTOR_HELD = 16 };
enum { HAS_SWITCHES = 1, HAS_STOP_SENSE = 2, REVERSED = 4 };
enum { KIND_MPU6050 = 1, KIND_ADXL345, KIND_ANALOG, KIND_SLOW_ADXL345 };
enum { SOURCE_HARDWARE, SOURCE_EMULATED };
enum { RESET_POWER = 1, RESET_PIN = 2, RESET_BROWN_OUT = 4, RESET_WATCHDOG = 8 };

static inline uint16_t get16(const uint8_t *at)
{
    return (uint16_t)(at[0] | (uint16_t)at[1] << 8);
}

static inline uint32_t get32(const uint8_t *at)
{
    return get16(at) | (uint32_t)get16(at + 2) << 16;
}

static inline uint8_t *put16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
    return at + 2;
}

static inline uint8_t *put32(uint8_t *at, uint32_t value)
{
    return put16(put16(at, (uint16_t)value), (uint16_t)(value >> 16));
}

#endif
