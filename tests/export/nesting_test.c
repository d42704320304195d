#include "export/nesting.h"

#include "support/inspect.h"

enum { SPANS = 400 };

/* The first row in which every earlier span is over, or may hold this one. */
static size_t naive_row(const struct span *spans, const size_t *rows, size_t index, bool nests)
{
    for (size_t row = 0;; row++) {
        bool fits = true;
        for (size_t i = 0; i < index; i++)
            if (rows[i] == row && spans[i].end_ns > spans[index].start_ns)
                fits &= nests && spans[index].end_ns <= spans[i].end_ns;
        if (fits)
            return row;
    }
}

TEST(a_span_goes_to_the_first_row_that_can_take_it)
{
    for (unsigned seed = 0; seed < 12; seed++) {
        struct random random = random_seeded(seed);
        struct nesting nesting = {.nests = seed % 2};
        struct span spans[SPANS];
        size_t rows[SPANS];
        int64_t now_ns = -50;
        for (size_t i = 0; i < SPANS; i++) {
            now_ns += random_between(&random, 0, 2);
            spans[i] = (struct span){now_ns, now_ns + random_between(&random, 0, 3 + 20 * seed)};
            rows[i] = nesting_place(&nesting, spans[i]);
            require_equal(rows[i], naive_row(spans, rows, i, nesting.nests));
        }
        nesting_free(&nesting);
    }
}
