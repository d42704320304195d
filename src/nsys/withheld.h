/* Keeps a capture's secrets from queries that a model or a page makes, and from copies. */
#pragma once

#include "database.h"

/* For one query on the connection, which must then be kept from the originals. */
bool withheld_hide(struct database *database, const char *query, struct error *error);

/* Whether a table that a query reads is one of those originals. */
bool withheld_is_original(const char *database, const char *table);

/* Takes them out of a copy for good, also out of its unused bytes. */
bool withheld_erase(struct database *copy, struct error *error);
