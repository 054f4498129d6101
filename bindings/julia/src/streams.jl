# Time statistics: the model samples its fields, and streams store their means, extremes and sums.

"""
    add_field!(schema, name, T, dimensions=(); settings...)

Declares what the model samples. Its dimensions leave out the time, and it is not stored itself. The settings are
those of [`add_variable!`](@ref), and pass on to its statistics.
"""
add_field!(schema::ZarrSchema, name::Name, type::ElementType, dimensions=(); settings...) =
    declare(C.zarr_schema_add_field, schema, String(name), type, dimensions; settings...)

"""
    add_stream!(schema, name; every, attrs, codec, keep_bits)

Declares a group that gets one step for each period, such as `every="day"`, `"3 months"` or `Hour(6)`.
"""
function add_stream!(schema::ZarrSchema, name::Name; every::Union{Name,Period}, settings...)
    C.zarr_schema_add_stream(schema.handle, String(name), as_text(every))
    return configure_group(schema, String(name); settings...)
end

"""
    add_statistic!(schema, name; from, method, least_valid, settings...)

Declares a variable of a stream, such as `"day/tasmax"`, from a field or another stream's statistic. `method` is
`:mean`, `:minimum`, `:maximum`, `:sum`, `:standard_deviation` or `:point`. A cell is missing if less than the
fraction `least_valid` of its samples are valid. The settings are those of [`add_variable!`](@ref).
"""
function add_statistic!(schema::ZarrSchema, name::Name; from::Name, method::Name, least_valid=nothing, settings...)
    C.zarr_schema_add_statistic(schema.handle, String(name), String(from), String(method))
    isnothing(least_valid) || C.zarr_schema_set_least_valid(schema.handle, String(name), Float64(least_valid))
    return configure_variable(schema, String(name), Float64; settings...)
end

"""
    advance!(dataset, time; step)

Begins the model's step, and stores each period that has ended by then. Both numbers are in the schema's units. Give
`step` if its length differs from the last one's. The first call starts the run, or resumes it from the checkpoint
that was made just before `time`.
"""
advance!(dataset::ZarrDataset, time::Real; step::Real=0) =
    (C.zarr_dataset_advance(dataset.handle, Float64(time), Float64(step)); dataset)

"""
    sample!(dataset, field, values)

Gives a field's values in this step to its statistics. Those that are `NaN` or `missing` are skipped. A strided array
of plain numbers, such as a view without the halos, is not copied.
"""
function sample!(dataset::ZarrDataset, field::Name, given)
    values = as_array(given)
    dims = dims_of(values)
    buffer = eltype(values) <: NativeNumber ? in_place(values, dims) : nothing
    if isnothing(buffer)
        buffer = in_place(Float64[coalesce(value, NaN) for value in values], dims)
    end
    C.zarr_dataset_sample_strided(dataset.handle, String(field), strided_arguments(buffer, dims)...)
    return dataset
end

"""
    checkpoint!(dataset; keep)

Stores the sums of the unfinished periods, so that a run can resume with the next step. Call it before the model
writes its own restart file. With `keep`, only so many of the latest checkpoints stay.
"""
checkpoint!(dataset::ZarrDataset; keep::Integer=0) = (C.zarr_dataset_checkpoint(dataset.handle, keep); dataset)

"""
    end_periods!(dataset)

Ends a run for good, and stores the unfinished periods with bounds that cover what was sampled.
"""
end_periods!(dataset::ZarrDataset) = (C.zarr_dataset_end_periods(dataset.handle); dataset)
