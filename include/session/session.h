/*
 * The session directory: what people keep about a profile, as JSON that they can read and commit.
 * Several people write to it at once, over NFS, so each thing is a file of its own that appears
 * whole. A file that is read, changed and written back is changed under its folder's lock.
 * nsyscope-session(5) has the format.
 */
#pragma once

#include "base/buffer.h"
#include "base/document.h"
#include "base/identity.h"
#include "base/vec.h"

enum { SESSION_VERSION = 1 };

/* Sets an id that all exports of one capture share. False for a file that has none. */
typedef bool capture_identifier(const char *path, char id[ID_TEXT_SIZE]);

#define REPORTS_FILE "reports.json"

struct session_profile {
    char *path;
    struct identity identity;
    char id[ID_TEXT_SIZE]; /* the content id of the export that the session was made with */
    bool is_lost;          /* one of a job's that cannot be read; its id is as recorded, or empty */
};

struct session {
    char *folder;                         /* made when first needed; NULL where there is no place */
    VEC(struct session_profile) profiles; /* by rank */
    char id[ID_TEXT_SIZE];                /* of the profiles together */
    char *marker;                         /* or NULL */
    bool marker_is_regex;
    bool is_newer;     /* written by a later version, and so only read */
    bool is_astray;    /* the usual folder is another profile's, and this one has none yet */
    bool is_anonymous; /* it is made to be handed on, and so records no absolute path */
    bool is_handed_on; /* commands name it and its files as session_add_command() does */
    capture_identifier *identify_capture;
    vec_text warnings;
};

bool session_is_folder(const char *path);

/*
 * Opens the session of the profiles in `paths`, in `folder` if that is not NULL. If `paths` is one
 * session directory, it is replaced by that session's profiles. Writes nothing.
 * Fails with CAUSE_LOST_PROFILE where they cannot be found.
 */
bool session_open(struct session *session, vec_text *paths, const char *folder,
                  capture_identifier *identify_capture, struct error *error);
void session_close(struct session *session);

/* Makes the folder and session.json if they are not there, and updates the recorded paths. */
bool session_prepare(const struct session *session, struct error *error);

/* NULL goes back to finding iterations without one. The marker in force is not written again. */
bool session_set_marker(struct session *session, const char *marker, bool regex,
                        struct error *error);

/* Takes in a marker that another process has set, and says whether there was one. */
bool session_refresh_marker(struct session *session);

/*
 * A document by its path in the session, for the caller to release; NULL where there is none that
 * can be used. Adds to `warnings`.
 */
json_t *session_read(const struct session *session, const char *name, vec_text *warnings);

/*
 * Sets the keys of `changes` there, and keeps any others. Unless it `may_replace`, fails with
 * errno EEXIST where the file is.
 */
bool session_write(const struct session *session, const char *name, const json_t *changes,
                   bool may_replace, struct error *error);

/* Lets `edit` change a document, or a new one, while no other process can. */
bool session_edit(const struct session *session, const char *name,
                  void (*edit)(json_t *document, void *context), void *context,
                  struct error *error);

/*
 * Lists the profiles of the session `of` in a document of `session`, so that they can be found
 * again after a move.
 */
void session_record_profiles(const struct session *session, const struct session *of,
                             json_t *document);
bool session_find_profiles(const struct session *session, const json_t *document, vec_text *paths,
                           struct error *error);

/* A new object with "author" and "created". */
json_t *session_signature(void);

/* The session's folder if it exists, or else its first profile, as a word for a shell. */
void session_add_word(struct buffer *out, const struct session *session);

/* Another file's path, as a word for the same command line. */
void session_add_path(struct buffer *out, const struct session *session, const char *path);

/* The view that was last left, for the caller to release; or NULL. Adds to the warnings. */
json_t *session_read_view(struct session *session);

/* Sets the keys of `view` in view.json, and keeps any others. */
bool session_write_view(const struct session *session, const json_t *view, struct error *error);

/* Whether a stored document is about this session's profiles, or does not say. */
bool session_owns(const struct session *session, const json_t *document);

/* A new document with the version and the profiles' id. */
json_t *session_new_document(const struct session *session);

/*
 * The command that opens the session, and at `bookmark` unless that is NULL. It has no absolute
 * path, and is run in the folder that holds the session; or before that is made, the first profile.
 */
void session_add_command(struct buffer *out, const struct session *session, const char *bookmark);

/* Tells this machine's user where that is: "run it in /data/runs, or in a copy of that folder". */
void session_add_directions(struct buffer *out, const struct session *session);

/* The name of what that command opens. The caller frees it. */
char *session_shared_name(const struct session *session);

/*
 * The way from that folder to a file under it or under its parent; to be freed. Any other file is
 * unlikely to keep its place in a copy, so it gives its name alone, and sets `*is_far` if given.
 */
char *session_shared_path(const struct session *session, const char *path, bool *is_far);
