# Copying an array or a hierarchy in the library, perhaps into other chunks, codecs or another format.

"""
    zarr_copy(source, target; settings...)

Copies a node and all below it, within a bound on memory. What is not set stays as it is. `source` is a URL, a
store or any node in one; `target` is a URL, a store or a group. Either URL may name a netCDF file, and what does
not carry over as it is then gives a warning.

| Setting | |
|:--|:--|
| `source_path`, `target_path` | From there to the node, and to its copy. |
| `chunks`, `shards` | By name, as `(time=:, lat=10)` or a `Dict`, or a tuple in Julia's order. `:` is a whole axis. |
| `region` | Likewise, with ranges, as `(time=1:365,)` or `(:, :, 1:365)`. |
| `select` | A part by its labels, as `"time=2024-02,lat=0..60"`. |
| `variables` | Only these, with the coordinates that they use. |
| `codec`, `keep_bits`, `format` | Such as `"zstd:3"`; the bits of mantissa that reals keep; 2 or 3. |
| `absolute_error`, `relative_error` | In place of `keep_bits`: how far a real may be off. |
| `keep_shards`, `metadata_only` | `false` drops the shards; `true` copies no values. |
| `if_exists`, `resume` | `:fail`, `:replace`, `:skip` or `:update`; `true` finishes an interrupted copy. |
| `append` | `true` adds the source's steps to the target. |
| `max_memory`, `temporary` | Such as `"256M"`; a folder for the temporary store. |
| `source_options`, `target_options` | For a URL: a named tuple of the options of [`zarr_open`](@ref). |
| `dry_run` | Changes nothing, and returns a description of what would be done. |
"""
function zarr_copy(source::Union{ZarrStore,Node}, target::Union{Container,AbstractString}; source_path::Name="",
                   target_path::Name="", target_options=(;), chunks=nothing, shards=nothing, region=nothing,
                   variables=nothing, dry_run::Bool=false, settings...)
    start = store_of(source).handle, full_path(source, source_path)
    return temporary(C.zarr_copy, C.zarr_copy_new, C.zarr_copy_free, start...) do job
        set_target(job, target, target_path, target_options)
        set_lengths(job, chunks, C.zarr_copy_set_dimension_chunk, C.zarr_copy_set_chunks)
        set_lengths(job, shards, C.zarr_copy_set_dimension_shard, C.zarr_copy_set_shards)
        isnothing(region) || set_region(job, region)
        isnothing(variables) || add_variables(job, variables isa Name ? (variables,) : variables)
        for (key, value) in settings
            isnothing(value) || C.zarr_copy_set(job, String(key), string(value))
        end
        dry_run && return get_text(C.zarr_copy_plan, job)
        C.zarr_copy_run(job)
        foreach(note -> @warn(note), get_names(C.zarr_copy_notes, job))
    end
end

zarr_copy(url::AbstractString, target; source_options=(;), settings...) =
    zarr_open(source -> zarr_copy(source, target; settings...), url; source_options...)

set_target(job::Ptr, url::AbstractString, path::Name, options) =
    with_options(settings -> C.zarr_copy_set_target_url(job, url, settings, String(path)), options)

function set_target(job::Ptr, target::Container, path::Name, options)
    isempty(options) || throw(ArgumentError("target_options are for a URL; an open store has its own"))
    C.zarr_copy_set_target(job, place(target, path)...)
end

"The pairs of a dimension and its value, or `nothing` if the values go by position."
by_name(given::Union{NamedTuple,AbstractDict}) = pairs(given)
by_name(given::Pair) = (given,)
by_name(given::Union{Tuple{Pair,Vararg{Pair}},AbstractVector{<:Pair}}) = given
by_name(_) = nothing

function set_lengths(job::Ptr, lengths, set_named, set_placed)
    named = by_name(lengths)
    isnothing(named) && return set_list(set_placed, c_lengths, lengths, job)
    foreach(((dimension, each),) -> set_named(job, String(dimension), c_length(each)), named)
end

"The start and the stop, as C counts."
c_ends(::Colon) = 0, typemax(Int64)
c_ends(other) = throw(ArgumentError("a region is made of colons and ranges without a step, not $(repr(other))"))

function c_ends(range::AbstractUnitRange{<:Integer})
    first(range) >= 1 || throw(ArgumentError("positions start at 1, so there is no $range"))
    return first(range) - 1, last(range)
end

function set_region(job::Ptr, region)
    named = by_name(region)
    if isnothing(named)
        ends = reverse!([c_ends(each) for each in (region isa Union{Tuple,Vector} ? region : (region,))])
        C.zarr_copy_set_region(job, length(ends), collect(Int64, first.(ends)), collect(Int64, last.(ends)))
    else
        foreach(((name, each),) -> C.zarr_copy_set_dimension_region(job, String(name), c_ends(each)...), named)
    end
end

function add_variables(job::Ptr, names)
    isempty(names) && throw(ArgumentError("variables is empty; `nothing` copies all"))
    foreach(name -> C.zarr_copy_add_variable(job, String(name)), names)
end
