# Printing. It reads metadata and never values, which may be many or far away.

sizes(dims) = isempty(dims) ? "0-dimensional" : join((something(n, "varying") for n in dims), '×')
size_text(dims) = length(dims) == 1 ? "$(only(dims))-element" : sizes(dims)

title(store::ZarrStore) = "ZarrStore $(repr(store.name))"
title(node::Node) = "$(nameof(typeof(node))) $(repr(node.path))"
title(array::Union{ZarrArray,ZarrRagged}) = "$(typeof(array)) $(repr(array.path))"

function Base.summary(io::IO, object::Union{ZarrStore,Node})
    isopen(object) || return print(io, "closed ", title(object))
    dims = object isa AbstractArray ? if_found(() -> size(object)) : nothing
    print(io, isnothing(dims) ? "" : size_text(dims) * " ", title(object))
end

Base.summary(io::IO, view::ZarrView) = print(io, size_text(size(view)), " view of ", title(view.array))
Base.summary(io::IO, raw::RawKeys) = print(io, "raw keys of ", summary(raw.store))

for T in (ZarrStore, ZarrGroup, ZarrArray, ZarrDataset, ZarrRagged, ZarrView, RawKeys)
    @eval Base.show(io::IO, object::$T) = summary(io, object)
    @eval Base.show(io::IO, ::MIME"text/plain", object::$T) = show_details(io, object)
end

Base.show(io::IO, ::ZarrSchema) = print(io, "ZarrSchema")

function show_details(io::IO, object)
    summary(io, object)
    object isa Union{ZarrStore,Node} && isopen(object) || return
    show_lines(io, something(if_found(() -> details(object)), []))  # it may have been deleted
    return
end

function show_lines(io::IO, lines::Vector)
    rows, columns = get(io, :limit, false) ? displaysize(io) : (typemax(Int), typemax(Int))
    shown = first(lines, max(rows - 5, 1))
    width = maximum(textwidth ∘ first, shown; init=0)
    for (name, text) in shown
        line = rstrip("  " * rpad(name, width + 2) * text)
        print(io, '\n', length(line) > columns ? first(line, max(columns - 1, 0)) * "…" : line)
    end
    length(shown) < length(lines) && print(io, "\n  ⋮ ", length(lines) - length(shown), " more")
    return
end

attribute_lines(object) = [":$key" => repr(value) for (key, value) in object.attrs]

function details(array::ZarrArray)
    names = array.dimension_names
    lines = Pair{String,String}[]
    any(!isnothing, names) && push!(lines, "dimensions" => join((something(name, "-") for name in names), ", "))
    ndims(array) > 0 && push!(lines, "chunks" => sizes(array.chunks))
    isnothing(array.shards) || push!(lines, "shards" => sizes(array.shards))
    return [lines; "codec" => array.codec; attribute_lines(array)]
end

function details(parent::Container)
    haskey(parent, "") || return []
    kind(parent, "") == C.ZARR_KIND_ARRAY && return ["root" => closing(summary, parent[""])]
    names = try
        keys(parent)
    catch error
        error isa ZarrError && error.status === :unsupported || rethrow()
        String[]  # a web server cannot list
    end
    return [[name => "" for name in names]; attribute_lines(parent)]
end

function details(dataset::ZarrDataset)
    lengths = ["$name = $(each.length)" * (each.grows ? " (growing)" : "") for (name, each) in dataset.dimensions]
    variables = map([dataset.coordinates; dataset.variables]) do name
        name => "$(value_type(dataset, name, false)) ($(join(variable_dimensions(dataset, name), ", ")))"
    end
    return ["dimensions" => join(sort!(lengths), ", "); variables; attribute_lines(dataset)]
end

details(::ZarrRagged) = []

function Base.show(io::IO, time::DateTime64)
    date = try
        isnan(time) ? "NaT" : string(CalendarDate(time))
    catch error
        error isa Union{InexactError,OverflowError,ArgumentError} || rethrow()
        time.ticks  # finer than a nanosecond, or too far away
    end
    print(io, typeof(time), '(', date, ')')
end

Base.show(io::IO, time::TimeDelta64) = print(io, typeof(time), '(', isnan(time) ? "NaT" : time.ticks, ')')
