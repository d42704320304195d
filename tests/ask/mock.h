/* A model's server on loopback that gives set replies in turn, and the last one from then on. */
#pragma once

#include "support/program.h"

struct mock_reply {
    int status;         /* 0 never answers */
    const char *body;   /* with ' for " */
    const char *header; /* or NULL */
};

#define MOCK_KEY "sk-test-0123456789abcdef"

/* Points NSYSCOPE_ASK_* at it. The replies end with one that has no body. */
void mock_start(const char *api, const struct mock_reply replies[]);

#define mock_serve(api, ...) mock_start(api, (const struct mock_reply[]){__VA_ARGS__, {0}})

/* What the last server that was started has been sent, counting from 0. */
int mock_count(void);
const char *mock_head(int index);
const char *mock_body(int index);

#define OPENAI_SAYS(text)                                                                    \
    {                                                                                        \
        200, "{'choices':[{'finish_reason':'stop','message':{'content':'" text "'}}]}", NULL \
    }
#define OPENAI_CALLS(name, arguments)                                                              \
    {                                                                                              \
        200,                                                                                       \
            "{'choices':[{'finish_reason':'tool_calls','message':{'content':null,'tool_calls':[{'" \
            "id':'c1','type':'function','function':{'name':'" name "','arguments':'" arguments     \
            "'}}]}}]}",                                                                            \
            NULL                                                                                   \
    }
