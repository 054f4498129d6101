# Forcing: a variable that is read at the model's time, wherever that falls among its steps.

"""
    ZarrForcing

A variable at any time, from [`open_forcing`](@ref). It has `size`, `read`, `read!` and `close`.
"""
struct ZarrForcing
    handle::Handle{C.zarr_forcing}
    store::ZarrStore
    dims::Dims
end

"""
    open_forcing([f], dataset, name, dimension => label...; method=:linear, cycle, units, calendar) -> ZarrForcing

Opens a variable with a CF time, or the part that the labels select, to be read at the model's time. `method` is
`:linear` or `:nearest`. A `cycle` such as `"year"` makes the steps repeat. `units` and `calendar` are those of the
model's time, and by default the variable's.
"""
function open_forcing(dataset::ZarrDataset, name::Name, chosen::Label...; method::Name=:linear, cycle=nothing,
                      units=nothing, calendar=nothing)
    optional = map(text -> isnothing(text) ? C_NULL : as_text(text), (cycle, units, calendar))
    return with_labels(chosen) do labels
        handle = child(C.zarr_forcing, dataset.store, C.zarr_forcing_open, C.zarr_forcing_close, dataset.handle,
                       String(name), labels, String(method), optional...)
        single = String[String(dimension) for (dimension, label) in chosen if is_single(label)]
        is_dropped = map(in(single), variable_dimensions(dataset, String(name)))
        ZarrForcing(handle, dataset.store, forcing_dims(handle, selected_dims(dataset, name, labels), is_dropped))
    end
end

open_forcing(f, dataset::ZarrDataset, arguments...; settings...) =
    closing(f, open_forcing(dataset, arguments...; settings...))

"The `selected` size without the time, and without the axes that a single label selects along."
function forcing_dims(handle::Handle, selected::Vector, is_dropped::Vector{Bool})
    rank, shape = Ref{Int32}(), Vector{Int64}(undef, C.ZARR_MAX_RANK)
    C.zarr_forcing_shape(handle, rank, shape)
    timeless = reverse!(resize!(shape, rank[]))
    # Of neighbouring axes with the same length, any may stand for the time.
    time = argmin(i -> is_dropped[i], filter(i -> deleteat!(copy(selected), i) == timeless, eachindex(selected)))
    return Tuple(selected[i] for i in eachindex(selected) if i != time && !is_dropped[i])
end

Base.size(forcing::ZarrForcing) = forcing.dims
Base.isopen(forcing::ZarrForcing) = isopen(forcing.handle)
Base.close(forcing::ZarrForcing) = close(forcing.handle)
Base.show(io::IO, forcing::ZarrForcing) = print(io, "ZarrForcing of size ", forcing.dims)

"""
    read(forcing::ZarrForcing, time, T=Float64)
    read!(forcing::ZarrForcing, time, out)

The values at `time`: unpacked, and NaN where they are missing. `out` may be a view.
"""
function Base.read(forcing::ZarrForcing, time::Real, T::Type=Float64)
    out = read!(forcing, time, Array{T}(undef, size(forcing)))
    return ndims(out) == 0 ? out[] : out
end

function Base.read!(forcing::ZarrForcing, time::Real, out::AbstractArray{S}) where {S}
    check_fit(size(out), size(forcing))
    dims = dims_of(out)
    buffer = S <: Union{Float32,Float64} ? in_place(out, dims) : nothing
    isnothing(buffer) && return copyto!(out, read!(forcing, time, Array{Float64}(undef, size(out))))
    C.zarr_forcing_read_strided(forcing.handle, Float64(time), strided_arguments(buffer, dims)...)
    return out
end
