#include "mouse.h"

enum { BUTTON, COLUMN, ROW, NUMBERS };

/* The bits of a report's button. */
enum { FIRST = 0, ANY_RELEASED = 3, MODIFIERS = 4 | 8 | 16, MOVED = 32, WHEEL_UP = 64, WHEEL_DOWN };

static bool take_report(const int numbers[NUMBERS], bool is_release, struct pointer *pointer)
{
    *pointer = (struct pointer){.x = numbers[COLUMN] - 1, .y = numbers[ROW] - 1};
    switch (numbers[BUTTON] & ~MODIFIERS) {
    case FIRST:
        pointer->kind = is_release ? POINTER_RELEASE : POINTER_PRESS;
        break;
    case ANY_RELEASED:
        pointer->kind = POINTER_RELEASE;
        break;
    case FIRST | MOVED:
        pointer->kind = POINTER_DRAG;
        break;
    case WHEEL_UP:
        pointer->kind = POINTER_WHEEL_UP;
        break;
    case WHEEL_DOWN:
        pointer->kind = POINTER_WHEEL_DOWN;
        break;
    default:
        return false;
    }
    return pointer->x >= 0 && pointer->y >= 0;
}

bool mouse_read_sgr(int (*next)(void), struct pointer *pointer)
{
    enum { LARGEST = 99999 };
    int numbers[NUMBERS] = {0};
    size_t index = 0;
    bool is_sound = true;
    int byte = next();
    for (; byte >= ' ' && byte < '@'; byte = next()) {
        if (byte >= '0' && byte <= '9')
            numbers[index] = MIN(numbers[index] * 10 + byte - '0', LARGEST);
        else if (byte == ';' && index + 1 < NUMBERS)
            index++;
        else
            is_sound = false;
    }
    return is_sound && (byte == 'M' || byte == 'm') && take_report(numbers, byte == 'm', pointer);
}

bool mouse_read_x10(int (*next)(void), struct pointer *pointer)
{
    int numbers[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = next() - ' ';
    return take_report(numbers, false, pointer);
}
