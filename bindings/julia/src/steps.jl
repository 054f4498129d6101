# Time stepping: begin a step, write it, and commit.

"""
    begin_step!(dataset, [label])

Begins a step at a time, a date, a period or another label; at none if the growing dimension has no coordinate.
What is not written before [`commit!`](@ref) holds the variable's missing value, or without one its fill value.
"""
begin_step!(dataset::ZarrDataset, label::Union{Number,Textual}) = begin_steps!(dataset, [label])
begin_step!(dataset::ZarrDataset) = begin_steps!(dataset; count=1)

"""
    begin_steps!(dataset, labels)
    begin_steps!(dataset; count)

Begins steps that are written together: one for each label, or `count` on a dimension without a coordinate.
"""
function begin_steps!(dataset::ZarrDataset, labels::AbstractVector)
    if is_textual(labels)
        C.zarr_dataset_begin_steps_strings(dataset.handle, length(labels), as_texts(labels))
    else
        numbers = native_numbers(labels)
        C.zarr_dataset_begin_steps(dataset.handle, length(numbers), memory_type(eltype(numbers)), numbers)
    end
    return dataset
end

function begin_steps!(dataset::ZarrDataset; count::Integer)
    count >= 0 || throw(ArgumentError("cannot begin $count steps"))
    C.zarr_dataset_begin_steps(dataset.handle, count, C.ZARR_STORED, C_NULL)
    return dataset
end

"""
    commit!(dataset)

Shows the open steps, and changed attributes, to readers.
"""
commit!(dataset::ZarrDataset) = (C.zarr_dataset_commit(dataset.handle); dataset)

"""
    set_growing!(dataset, dimension)

Chooses the dimension that grows, in a dataset from elsewhere where that is not its time.
"""
function set_growing!(dataset::ZarrDataset, dimension::Name)
    C.zarr_dataset_set_growing(dataset.handle, String(dimension))
    return dataset
end

"""
    truncate(dataset::ZarrDataset, steps)

Keeps the first committed steps and erases all others, open ones too, to go on from an earlier restart.
"""
Base.truncate(dataset::ZarrDataset, steps::Integer) = (C.zarr_dataset_truncate(dataset.handle, steps); dataset)

"""
    truncate_after!(store::ZarrStore, date)
    truncate_after!(dataset::ZarrDataset, time)

Keeps the steps that had ended by a date, on every growing time axis of a store; or in one dataset by a date, a
period, or a time in the units of its coordinate.
"""
truncate_after!(store::ZarrStore, date::Textual) = (C.zarr_store_truncate_after(store.handle, as_text(date)); store)

function truncate_after!(dataset::ZarrDataset, time::Union{Real,Textual})
    C.zarr_dataset_truncate_after_label(dataset.handle, c_label(time)...)
    return dataset
end

"""
    commit!(store::ZarrStore)

Flushes and, with the option `all_or_nothing`, puts the new store in the old one's place.
"""
commit!(store::ZarrStore) = (C.zarr_store_commit(store.handle); store)

"""
    append!(dataset::ZarrDataset, source::ZarrDataset)

Appends and commits the steps of a dataset with the same variables and other coordinates.
"""
function Base.append!(dataset::ZarrDataset, source::ZarrDataset)
    C.zarr_dataset_append(dataset.handle, source.handle)
    return dataset
end
