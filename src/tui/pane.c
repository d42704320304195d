#include "viewer.h"

static const char *const slot_names[SLOTS] = {"upper", "lower"};

static enum slot other_slot(enum slot slot)
{
    return slot == SLOT_TREE ? SLOT_TIMELINE : SLOT_TREE;
}

void panes_free(struct panes *panes)
{
    vec_each (each, &panes->states) {
        if (each->pane->release)
            each->pane->release(each->state);
        free(each->state);
    }
    vec_free(&panes->states);
    table_view_free(&panes->table);
    free(panes);
}

void *pane_state(const struct viewer *viewer, const struct pane *pane)
{
    struct panes *panes = viewer->panes;
    vec_each (each, &panes->states)
        if (each->pane == pane)
            return each->state;
    void *state = memory_zeroed(1, MAX(pane->state_size, (size_t)1));
    vec_push(&panes->states, (struct pane_and_state){pane, state});
    return state;
}

static void drop_state(struct viewer *viewer, const struct pane *pane)
{
    void *state = pane_state(viewer, pane);
    if (pane->release)
        pane->release(state);
    memset(state, 0, pane->state_size);
}

void panes_notify(struct viewer *viewer, enum viewer_change change)
{
    if (change == CHANGE_CURSOR)
        viewer->panes->details_top = 0;
    /* By index, since a pane that is called may add the state of another. */
    for (size_t i = 0; i < viewer->panes->states.count; i++) {
        const struct pane *pane = viewer->panes->states.at[i].pane;
        if (pane->on[change] && (pane->keeps_state || pane_is_open(viewer, pane)))
            pane->on[change](viewer, pane);
    }
}

void pane_open(struct viewer *viewer, const struct pane *pane)
{
    struct panes *panes = viewer->panes;
    const struct pane *replaced = panes->stack[pane->place];
    if (replaced && replaced != pane && !replaced->keeps_state)
        drop_state(viewer, replaced);
    panes->stack[pane->place] = pane;
    pane_state(viewer, pane); /* so that it is told of changes */
    if (pane->place != PLACE_PANEL)
        return;
    if (pane->seat == SEAT_OPPOSITE) {
        panes->panel_slot = other_slot(panes->focus);
    } else {
        panes->panel_slot = SLOT_TREE;
        panes->focus = pane->seat == SEAT_FOCUSED ? SLOT_TREE : SLOT_TIMELINE;
    }
}

void pane_close(struct viewer *viewer, const struct pane *pane)
{
    struct panes *panes = viewer->panes;
    if (!pane || !pane_is_open(viewer, pane))
        return;
    panes->stack[pane->place] = NULL;
    if (pane->place == PLACE_PANEL)
        panes->focus = other_slot(panes->panel_slot);
    if (!pane->keeps_state)
        drop_state(viewer, pane);
}

void pane_discard(struct viewer *viewer, const struct pane *pane)
{
    pane_close(viewer, pane);
    drop_state(viewer, pane);
}

static bool close_for_user(struct viewer *viewer, const struct pane *pane)
{
    if (pane->must_stay && pane->must_stay(viewer))
        return false;
    pane_close(viewer, pane);
    return true;
}

bool pane_close_top(struct viewer *viewer)
{
    for (enum place_on_stack place = PLACES - 1; place > PLACE_TREE; place--)
        if (pane_at(viewer, place))
            return close_for_user(viewer, pane_at(viewer, place));
    return false;
}

void pane_toggle(struct viewer *viewer, const struct pane *pane)
{
    if (pane_is_shown(viewer, pane))
        close_for_user(viewer, pane);
    else if (pane->open)
        pane->open(viewer);
    else
        pane_open(viewer, pane);
}

const struct pane *pane_at(const struct viewer *viewer, enum place_on_stack place)
{
    return viewer->panes->stack[place];
}

bool pane_is_open(const struct viewer *viewer, const struct pane *pane)
{
    return pane_at(viewer, pane->place) == pane;
}

bool pane_is_shown(const struct viewer *viewer, const struct pane *pane)
{
    return pane_is_open(viewer, pane) &&
           (pane->place >= PLACE_BODY || !pane_at(viewer, PLACE_BODY));
}

const struct pane *pane_cover(const struct viewer *viewer)
{
    return pane_at(viewer, pane_at(viewer, PLACE_BODY) ? PLACE_BODY : PLACE_PAGES);
}

const struct pane *pane_gate(const struct viewer *viewer)
{
    for (enum place_on_stack place = PLACES - 1; place > PLACE_TREE; place--)
        if (pane_at(viewer, place) && pane_at(viewer, place)->admits)
            return pane_at(viewer, place);
    return NULL;
}

const struct pane *pane_in(const struct viewer *viewer, enum slot slot)
{
    if (pane_at(viewer, PLACE_PANEL) && viewer->panes->panel_slot == slot)
        return pane_at(viewer, PLACE_PANEL);
    if (pane_at(viewer, PLACE_PAGES))
        return pane_at(viewer, PLACE_PAGES);
    return pane_at(viewer, slot == SLOT_TREE ? PLACE_TREE : PLACE_TIMELINE);
}

const struct pane *pane_active(const struct viewer *viewer)
{
    for (enum place_on_stack place = PLACES - 1; place > PLACE_PANEL; place--)
        if (pane_at(viewer, place))
            return pane_at(viewer, place);
    return pane_in(viewer, viewer->panes->focus);
}

void pane_switch(struct viewer *viewer, enum action action)
{
    (void)action;
    viewer->panes->focus = other_slot(viewer->panes->focus);
}

static enum slot stored_slot(const json_t *stored)
{
    return text_same(json_is_string(stored) ? json_string_value(stored) : "", slot_names[SLOT_TREE])
               ? SLOT_TREE
               : SLOT_TIMELINE;
}

static json_t *store_pane(const struct viewer *viewer, const struct pane *pane)
{
    if (!pane_is_open(viewer, pane))
        return json_null();
    return pane->store ? pane->store(viewer) : json_string(slot_names[viewer->panes->panel_slot]);
}

static void restore_pane(struct viewer *viewer, const struct pane *pane, const json_t *stored)
{
    enum slot focus = viewer->panes->focus;
    if (pane->restore) {
        pane->restore(viewer, stored);
    } else if (json_is_string(stored)) {
        pane_open(viewer, pane);
        viewer->panes->panel_slot = stored_slot(stored);
        viewer->panes->focus = focus;
    }
}

void panes_store(const struct viewer *viewer, json_t *view)
{
    /* A panel that is not stored is gone when the view is restored, and cannot keep the keys. */
    const struct pane *panel = pane_at(viewer, PLACE_PANEL);
    enum slot focus = panel && !panel->stored_as ? SLOT_TIMELINE : viewer->panes->focus;
    json_object_set_new(view, "focus", json_string(slot_names[focus]));
    for (const struct action_entry *entry = action_entries; entry->help; entry++)
        if (entry->pane && entry->pane->stored_as)
            json_object_set_new(view, entry->pane->stored_as, store_pane(viewer, entry->pane));
}

void panes_restore(struct viewer *viewer, const json_t *view)
{
    pane_close(viewer, pane_at(viewer, PLACE_PANEL));
    viewer->panes->focus = stored_slot(json_object_get(view, "focus"));
    for (const struct action_entry *entry = action_entries; entry->help; entry++)
        if (entry->pane && entry->pane->stored_as)
            restore_pane(viewer, entry->pane, json_object_get(view, entry->pane->stored_as));
}
