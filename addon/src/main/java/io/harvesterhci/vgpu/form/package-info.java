/** Between a form's schema and its object: what may be chosen now, and what the answers make of the object. */
@NullMarked
package io.harvesterhci.vgpu.form;

import org.jspecify.annotations.NullMarked;
