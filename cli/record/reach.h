/* Finding the file behind a mapping, even in another mount namespace. */
#pragma once

#include "profile/spaces.h"

/* Opens the module by any way that its process offers. False if none leads to what was mapped. */
bool reach_module(struct hwc_module *module, const struct hwc_spaces *spaces,
                  const struct hwc_mmap2_record *record);

/* Gives the record a build id or a stamp, if it has neither. */
void identify_mapping(const struct hwc_spaces *spaces, struct hwc_mmap2_record *record);
