/*
 * Pairs the equal keys of two sequences, in order, by the greedy search in Myers's "An O(ND)
 * Difference Algorithm and Its Variations". The search looks `most_edits` insertions and removals
 * ahead, keeps the path that gets furthest, and goes on from there. So it takes O(N * most_edits)
 * time and O(N + most_edits^2) memory. Sequences that differ by no more than that get a longest
 * common subsequence. Keys that only one sequence has cost no edit.
 */
#pragma once

#include "base/number.h"
#include "base/vec.h"

/* For each key of the first, its place in the second, or NONE. Keys are small numbers. */
vec_u32 sequence_match(const vec_u32 keys[2], int most_edits);
