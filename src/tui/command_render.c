/* The viewer without a terminal. */
#include "commands.h"
#include "heat.h"
#include "viewer.h"

enum { LARGEST_SIDE = 2000 };

static bool parse_size(const char *text, int *width, int *height, struct error *error)
{
    char *copy = memory_text(text);
    char *cross = strpbrk(copy, "xX*");
    char *times = strstr(copy, "×");
    int64_t sides[2] = {0};
    if (cross || times) {
        const char *second = cross ? cross + 1 : times + strlen("×");
        *(cross ? cross : times) = '\0';
        if (!number_parse(copy, &sides[0]) || !number_parse(second, &sides[1]))
            sides[0] = 0;
    }
    free(copy);
    if (MIN(sides[0], sides[1]) < 1 || MAX(sides[0], sides[1]) > LARGEST_SIDE)
        return error_usage(error, "--size: '%s' is not COLUMNSxROWS, each from 1 to %d", text,
                           LARGEST_SIDE);
    *width = (int)sides[0];
    *height = (int)sides[1];
    return true;
}

static void press_word(struct viewer *viewer, struct screen *screen, const char *word)
{
    uint32_t key = 0;
    if (key_parse(word, &key) && (*word != '^' || !viewer->prompt.question)) {
        viewer_press(viewer, key);
    } else {
        while (*word && !viewer->quit)
            viewer_press(viewer, text_next_character(&word));
    }
    /* As on a terminal, each frame's scrolling starts from that of the one before. */
    viewer_draw(viewer, screen);
}

/* The words of every --keys, in order. */
static vec_text key_words(const struct request *request)
{
    vec_text words = {0};
    vec_each (argument, &request->arguments) {
        if (strcmp(argument->parameter->name, "keys") != 0)
            continue;
        char *copy = memory_text(argument->text);
        char *rest = copy;
        for (const char *word = NULL; (word = strsep(&rest, " \t\r\n"));)
            if (*word)
                vec_push(&words, memory_text(word));
        free(copy);
    }
    return words;
}

static bool render_digests(struct request *request, const struct keymap *keymap,
                           struct display display, const vec_text *words, struct screen *screen,
                           struct error *error)
{
    struct job_heat *heat = heat_open(request, error);
    struct theme theme = {.colours = display.colours, .ascii = display.ascii};
    uint32_t key = 0;
    if (!heat)
        return false;
    vec_each (word, words)
        if (key_parse(*word, &key))
            heat_act(&heat->map, keymap_action(keymap, CONTEXT_LIST, key), display.height - 8);
    screen_reset(screen, display.width, display.height);
    struct canvas canvas = canvas_of(screen, &theme);
    canvas_print(&canvas, 1, 0, LOOK_STRONG, request->paths.at[0]);
    heat_draw_alone(heat, &canvas, keymap, NULL);
    heat_free(heat);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    bool coloured = request_find(request, "color") != NULL;
    struct display display = {.colours = coloured ? 256 : 0,
                              .ascii = request_find(request, "ascii") || !text_locale_is_utf8()};
    struct keymap keymap = {0};
    struct viewer viewer;
    struct screen screen = {0};
    vec_text words = key_words(request);
    bool is_digests = request_has_digests(request);
    request_expand_reports(request);
    request->load.may_run_nsys = false;
    bool opened = parse_size(request_text(request, "size", "120x36"), &display.width,
                             &display.height, error) &&
                  keymap_load(&keymap, request_text(request, "keymap", NULL), error) &&
                  (is_digests ? render_digests(request, &keymap, display, &words, &screen, error)
                              : request_open(request, error) &&
                                    viewer_init(&viewer, request, &keymap, display, error));
    progress_begin(request->load.progress, NULL, 0);
    if (opened && !is_digests) {
        viewer_draw(&viewer, &screen);
        for (size_t i = 0; i < words.count && !viewer.quit; i++)
            press_word(&viewer, &screen, words.at[i]);
        viewer_free(&viewer);
    }
    if (opened)
        screen_add_text(&result->page, &screen, coloured);
    vec_text_free(&words);
    screen_free(&screen);
    keymap_free(&keymap);
    return opened;
}

static const struct parameter parameters[] = {
    {"size", PARAMETER_TEXT, "120x36", .help = "the screen's columns and rows"},
    /* Keys can reach the viewer's prompt, and from there any command. */
    {"keys", PARAMETER_TEXT, "'Tab + /gemm Enter'",
     .help = "keys to press, named as in tmux; other words are typed", .offer = OFFER_TO_SHELL},
    {"color", PARAMETER_FLAG, .help = "print with 256 colours", .offer = OFFER_TO_SHELL},
    COMPARE_PARAMETER,
    KEYMAP_PARAMETER,
    {0},
};

const struct command render_command = {
    .name = "render",
    .shown_to = FRONT_MCP,
    .summary = "print the viewer's screen as text, after some keys",
    .group = GROUP_LOOK,
    .ignores = COMMON_LIMIT,
    .hidden_from = FRONT_ASK,
    .advice =
        "Here it takes no keys: use it to see the timeline of a window (trim) or an iteration.",
    .effect = EFFECT_READS,
    .input = INPUT_PATHS,
    .takes_reports = true,
    .parameters = parameters,
    .part = PART_IS_SHOWN,
    .run = run,
};
