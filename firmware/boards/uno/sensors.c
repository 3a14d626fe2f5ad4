/* The sensor drivers, and the sweep that reads them after each tick.
 *
 * Timer2 gives each sensor a fixed slot. So the moment of its read does not move with the load, and the end of the
 * slot is its time-out. Registers are those of the MPU-6000/6050 register map and the ADXL345 datasheet. */
#include "i2c.h"

#define TIMER_US 8 /* one count of Timer2 */
#define WAKE_UP_MS 40
#define CHECK_EVERY 32 /* sweeps */
#define NOBODY 0xFF

enum {
    MPU_SMPLRT_DIV = 0x19,
    MPU_CONFIG = 0x1A,
    MPU_ACCEL_CONFIG = 0x1C,
    MPU_ACCEL_CONFIG2 = 0x1D, /* the filter of MPU-6500 types; an unused threshold on the MPU-6050 */
    MPU_DATA = 0x3B,
    MPU_PWR_MGMT_1 = 0x6B,
    MPU_WHO_AM_I = 0x75,
    MPU_GYRO_CLOCK = 1,
    MPU_FILTER_44_HZ = 3,

    ADXL_DEVID = 0x00,
    ADXL_BW_RATE = 0x2C,
    ADXL_POWER_CTL = 0x2D,
    ADXL_DATA_FORMAT = 0x31,
    ADXL_DATA = 0x32,
    ADXL_100_HZ = 0x0A, /* the rate is its only filter, and the table has ripple at the rate of the ticks */
    ADXL_800_HZ = 0x0D, /* it runs on its own clock, so on a floor a fast rate keeps a value's age small */
    ADXL_MEASURE = 0x08,
    ADXL_FULL_RES = 0x08
};

static const Sensor *sensors;
static uint8_t sensor_count;
static bool fast, use_mux;
static Reading readings[MAX_SENSORS];
static volatile uint8_t slot; /* equals sensor_count between sweeps */

/* After a dip in its supply an MPU-6500 wakes by itself at 2 g, and gives believable values that are too large. Only
 * its registers tell. One is read back in a slot after the last: at once if the readings jump, and otherwise in turn. */
static volatile uint8_t checked = NOBODY;
static uint8_t filter_read, sweeps, turn;
static uint8_t sizes[MAX_SENSORS];
static bool was_reset[MAX_SENSORS];

uint16_t board_slot_us(uint8_t kind, bool fast_bus)
{
    if (kind == KIND_ANALOG)
        return 136;
    return fast_bus ? 496 : 1320;
}

/* Measured in the emulator. An I2C part latches its data when it is addressed for reading. */
uint16_t board_latch_us(const Sensor *sensor, bool fast_bus, bool any_mux)
{
    if (sensor->kind == KIND_ANALOG)
        return 30;
    if (fast_bus)
        return any_mux ? 180 : 120;
    return any_mux ? 545 : 335;
}

void sensors_init(void)
{
    i2c_init(false);
    ADMUX = _BV(REFS0);
    ADCSRA = 0;
    TCCR2A = _BV(WGM21);
    TIFR2 = _BV(OCF2A);
    TIMSK2 = _BV(OCIE2A);
}

static Transfer transfer_to(uint8_t channel, uint8_t address, uint8_t reg)
{
    const bool direct = channel == NO_MUX;
    return (Transfer){use_mux || !direct, direct ? 0 : (uint8_t)(1 << channel), address, reg, 0, 0, 0};
}

static void begin_slot(void)
{
    const Sensor *sensor = &sensors[slot];
    OCR2A = (uint8_t)(board_slot_us(sensor->kind, fast) / TIMER_US - 1);
    if (sensor->kind == KIND_ANALOG) {
        ADMUX = _BV(REFS0) | sensor->address;
        ADCSRA |= _BV(ADSC);
    } else {
        Transfer read = transfer_to(sensor->channel, sensor->address, sensor->kind == KIND_MPU6050 ? MPU_DATA : ADXL_DATA);
        read.count = sizeof readings[0].axis;
        read.into = (uint8_t *)readings[slot].axis;
        i2c_start(&read);
    }
}

/* The sum of the axes' high bytes, which come first. With gravity in it, a reset at least doubles it. */
static uint8_t size_of(const Reading *reading)
{
    uint8_t size = 0;
    for (uint8_t k = 0; k < 3; k++) {
        const int8_t high = (int8_t)(uint8_t)reading->axis[k];
        size += (uint8_t)(high < 0 ? ~high : high) / 2;
    }
    return size;
}

static bool begin_check(void)
{
    uint8_t chosen = NOBODY;
    if (++sweeps % CHECK_EVERY == 0)
        chosen = turn = turn + 1 < sensor_count ? turn + 1 : 0;
    for (uint8_t i = 0; i < sensor_count; i++) {
        if (sensors[i].kind != KIND_MPU6050 || readings[i].result != OK || was_reset[i])
            continue;
        const uint8_t size = size_of(&readings[i]);
        if (size > sizes[i] + sizes[i] / 2 + 1)
            chosen = i;
        sizes[i] = size;
    }
    if (chosen == NOBODY || sensors[chosen].kind != KIND_MPU6050)
        return false;
    Transfer read = transfer_to(sensors[chosen].channel, sensors[chosen].address, MPU_CONFIG);
    read.count = 1;
    read.into = &filter_read;
    checked = chosen;
    TCNT2 = 0;
    OCR2A = (fast ? 280 : 760) / TIMER_US - 1;
    i2c_start(&read);
    return true;
}

static void end_sweep(void)
{
    TCCR2B = 0;
    work_waiting = true;
}

void sensors_sweep(void)
{
    slot = 0;
    OCR2A = 255;
    TCCR2B = _BV(CS22) | _BV(CS20);
    TCNT2 = 0;
    begin_slot();
}

ISR(TIMER2_COMPA_vect, ISR_NOBLOCK)
{
    if (checked != NOBODY) {
        if (i2c_finish() == OK && filter_read != MPU_FILTER_44_HZ)
            was_reset[checked] = true;
        checked = NOBODY;
        end_sweep();
        return;
    }
    Reading *reading = &readings[slot];
    if (sensors[slot].kind == KIND_ANALOG) {
        loop_until_bit_is_clear(ADCSRA, ADSC); /* other interrupts may have made it start late */
        reading->axis[0] = (int16_t)ADC;
        reading->result = OK;
    } else {
        reading->result = i2c_finish();
        if (reading->result == BUS_STUCK)
            TCNT2 = 0; /* freeing the bus took time, and the next sensor needs its whole slot */
    }
    if (++slot < sensor_count)
        begin_slot();
    else if (!begin_check())
        end_sweep();
}

static bool sweeping(void)
{
    return slot < sensor_count || checked != NOBODY;
}

const Reading *board_readings(void)
{
    if (sweeping())
        return 0;
    BARRIER();
    for (uint8_t i = 0; i < sensor_count; i++) {
        Reading *reading = &readings[i];
        int16_t *axis = reading->axis;
        if (sensors[i].kind == KIND_MPU6050)
            for (uint8_t k = 0; k < 3; k++)
                axis[k] = (int16_t)__builtin_bswap16((uint16_t)axis[k]);
        /* After a dip in its supply an MPU-6050 answers, asleep, with zeros. An awake one always feels gravity. */
        if (sensors[i].kind != KIND_ANALOG && reading->result == OK && !(axis[0] | axis[1] | axis[2]))
            reading->result = NO_ANSWER;
        if (was_reset[i])
            reading->result = NO_ANSWER;
    }
    return readings;
}

void board_stop_sensors(void)
{
    while (sweeping())
        BARRIER();
}

static uint8_t read_register(uint8_t channel, uint8_t address, uint8_t reg, uint8_t *value)
{
    Transfer read = transfer_to(channel, address, reg);
    read.count = 1;
    read.into = value;
    return i2c_run(&read);
}

/* A mux whose reset is not wired may still have a channel open from before. There need not be a mux. */
static void close_mux(void)
{
    i2c_run(&(Transfer){.address = MUX_ADDRESS});
}

static uint8_t start_sensor(const Sensor *sensor, uint8_t *id)
{
    const bool mpu = sensor->kind == KIND_MPU6050;
    const uint8_t range = (uint8_t)(sensor->range_g == 16 ? 3 : sensor->range_g / 4);
    const uint8_t mpu_setup[][2] = {{MPU_PWR_MGMT_1, MPU_GYRO_CLOCK},
                                    {MPU_SMPLRT_DIV, 0},
                                    {MPU_CONFIG, MPU_FILTER_44_HZ},
                                    {MPU_ACCEL_CONFIG2, MPU_FILTER_44_HZ},
                                    {MPU_ACCEL_CONFIG, (uint8_t)(range << 3)}};
    const uint8_t adxl_setup[][2] = {{ADXL_BW_RATE, sensor->kind == KIND_SLOW_ADXL345 ? ADXL_100_HZ : ADXL_800_HZ},
                                     {ADXL_DATA_FORMAT, ADXL_FULL_RES | range},
                                     {ADXL_POWER_CTL, ADXL_MEASURE}};
    const uint8_t(*setup)[2] = mpu ? mpu_setup : adxl_setup;
    const uint8_t writes = mpu ? sizeof mpu_setup / 2 : sizeof adxl_setup / 2;

    uint8_t result = read_register(sensor->channel, sensor->address, mpu ? MPU_WHO_AM_I : ADXL_DEVID, id);
    for (uint8_t i = 0; i < writes && result == OK; i++) {
        Transfer write = transfer_to(sensor->channel, sensor->address, setup[i][0]);
        write.value = setup[i][1];
        result = i2c_run(&write);
    }
    return result;
}

uint8_t board_start_sensors(const Sensor *wanted, uint8_t count, bool fast_bus, uint8_t *ids, uint8_t *failed)
{
    sensors = wanted;
    slot = sensor_count = count;
    fast = fast_bus;
    use_mux = false;
    ADCSRA = 0;
    if (count == 0)
        return OK;
    for (uint8_t i = 0; i < count; i++) {
        use_mux = use_mux || wanted[i].channel != NO_MUX;
        if (wanted[i].kind == KIND_ANALOG)
            ADCSRA = _BV(ADEN) | _BV(ADSC) | 7; /* 125 kHz; the first conversion is slow, so spend it now */
    }
    i2c_init(fast);
    close_mux();
    for (uint8_t i = 0; i < count; i++) {
        ids[i] = 0;
        was_reset[i] = false;
        const uint8_t result = wanted[i].kind == KIND_ANALOG ? OK : start_sensor(&wanted[i], &ids[i]);
        if (result != OK) {
            *failed = i;
            return result;
        }
    }
    for (const uint8_t began_ms = clock_ms; (uint8_t)(clock_ms - began_ms) < WAKE_UP_MS;) {
        work_waiting = false;
        watchdog_feed();
        idle();
    }
    return OK;
}

uint8_t board_probe(uint8_t channel, uint8_t address, uint8_t reg, uint8_t *value)
{
    use_mux = false;
    i2c_init(false);
    close_mux();
    return read_register(channel, address, reg, value);
}
