#pragma once

// Names that Arduino's cores and windows.h define, with bodies that behave alike. Those with a prefix are left out.

// NOLINTBEGIN
// Arduino.h, for AVR, SAMD, ESP32 and Teensy.
#define abs(x) ((x) < 0 ? -(x) : (x))
#define round(x) static_cast<long>((x) + ((x) < 0 ? -0.5 : 0.5))
#define min(a, b) ((b) < (a) ? (b) : (a))
#define max(a, b) ((a) < (b) ? (b) : (a))
#define constrain(x, low, high) min(max(x, low), high)
#define sq(x) ((x) * (x))
#define radians(angle) ((angle) * PI / 180)
#define degrees(angle) ((angle) * 180 / PI)
#define bit(n) (1UL << (n))
#define word(...) makeWord(__VA_ARGS__)
#define F(text) (text)
#define cli()
#define sei()
#define interrupts()
#define PI 3.141592653589793
#define EULER 2.718281828459045
#define LOW 0
#define HIGH 1
#define INPUT 0
#define OUTPUT 1
#define DEFAULT 1
#define INTERNAL 3
#define EXTERNAL 0
#define SERIAL 0
#define DISPLAY 1
#define CHANGE 1
#define BIN 2
#define OCT 8
#define DEC 10
#define HEX 16
#define A0 14
#define A1 15
#define B0 0
#define B1 1
#define B10 2
#define B11 3
#define PA 1
#define PB 2
#define PC 3
#define PD 4
using boolean = bool;
using byte = unsigned char;
using word = unsigned;

// windows.h, which has min and max too.
#define near
#define far
#define pascal
#define cdecl
#define small char
#define hyper long long
#define interface struct
#define IN
#define OUT
#define OPTIONAL
#define CONST const
#define VOID void
#define ERROR 0
#define DELETE 0x10000
#define TRUE 1
#define FALSE 0
#define ABSOLUTE 1
#define RELATIVE 2
#define INFINITE 0xFFFFFFFF
#define RGB(r, g, b) ((r) | (g) << 8 | (b) << 16)
#define Yield()
// NOLINTEND
