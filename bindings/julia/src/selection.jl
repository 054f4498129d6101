# From Julia's indices to the two forms that the library selects by. All here counts as Julia does.

const Axis = Union{StepRange{Int,Int},Vector{Int}}

"Every combination of the positions along each axis."
struct Product
    axes::Vector{Axis}
end

"Single elements, one in each column."
struct Points
    coordinates::Matrix{Int}
end

const Selection = Union{Product,Points}

counts(selection::Product) = Int[length(axis) for axis in selection.axes]
counts(selection::Points) = [size(selection.coordinates, 2)]

# A sparse array may have more elements than an Int can count.
element_count(dims) = 0 in dims ? 0 : foldl(Base.checked_mul, dims; init=1)

whole(dims::Vector{Int}) = Product(Axis[1:1:n for n in dims])
is_whole(selection::Selection, dims::Vector{Int}) = selection isa Product && selection.axes == whole(dims).axes

same_selection(a::Product, b::Product) = a.axes == b.axes
same_selection(a::Points, b::Points) = a.coordinates == b.coordinates
same_selection(::Selection, ::Selection) = false

# Julia lets an empty range start anywhere, and the library does not.
tidy(range::OrdinalRange) = StepRange{Int,Int}(isempty(range) ? (1:1:0) : range)
tidy(positions::AbstractArray) = vec(Int[position for position in positions])

"Adds an index as an `Axis`, or as a matrix of coordinates if it spans several axes."
add_part!(parts, index::Integer) = push!(parts, tidy(index:index))
add_part!(parts, index::Base.Slice) = push!(parts, tidy(index.indices))
add_part!(parts, index::AbstractArray) = push!(parts, tidy(index))
add_part!(parts, index::CartesianIndices) = foreach(range -> add_part!(parts, range), index.indices)

function add_part!(parts, index::AbstractArray{CartesianIndex{N}}) where {N}
    coordinates = Matrix{Int}(undef, N, length(index))
    for (column, point) in enumerate(index), axis in 1:N
        coordinates[axis, column] = point[axis]
    end
    push!(parts, N == 1 ? vec(coordinates) : coordinates)
end

rank(part) = part isa Matrix ? size(part, 1) : 1

"The selection for indices that went through `to_indices` and are within the bounds of `dims`."
function select(dims::Vector{Int}, @nospecialize(indices::Tuple))
    parts = Union{Axis,Matrix{Int}}[]
    for index in indices
        add_part!(parts, index)
    end
    spanned, N = sum(rank, parts; init=0), length(dims)
    if spanned == 1 && length(parts) == 1 && N != 1
        return parts[1] == 1:element_count(dims) ? whole(dims) : Points(unravel(dims, parts[1]))
    end
    # Axes of length 1 may be left out at the end, or added there.
    append!(parts, [1:1:1 for _ in spanned+1:N])
    while spanned > N && parts[end] == 1:1
        pop!(parts)
        spanned -= 1
    end
    return length(parts) == N && all(part -> part isa Axis, parts) ? Product(parts) : Points(combine(parts)[1:N, :])
end

"The coordinates of every combination of `parts`, of which the first varies fastest."
function combine(parts::Vector)
    tables = Matrix{Int}[part isa Matrix ? part : permutedims(collect(part)) for part in parts]
    total = prod(table -> size(table, 2), tables; init=1)
    coordinates = Matrix{Int}(undef, sum(rank, tables; init=0), total)
    row, period = 0, 1
    for table in tables
        rows, columns = size(table)
        for column in 1:total, i in 1:rows
            coordinates[row+i, column] = table[i, (column-1)÷period%columns+1]
        end
        row, period = row + rows, period * columns
    end
    return coordinates
end

"The coordinates of linear indices."
function unravel(dims::Vector{Int}, linear::AbstractVector{Int})
    coordinates = Matrix{Int}(undef, length(dims), length(linear))
    for (column, index) in enumerate(linear)
        rest = index - 1
        for (axis, n) in enumerate(dims)
            rest, position = divrem(rest, n)
            coordinates[axis, column] = position + 1
        end
    end
    return coordinates
end

"The reverse of `unravel`."
function ravel(dims::Vector{Int}, coordinates::Matrix{Int})
    linear, strides = ones(Int, size(coordinates, 2)), dense_strides(1, dims)
    for column in eachindex(linear), axis in eachindex(dims)
        linear[column] += (coordinates[axis, column] - 1) * strides[axis]
    end
    return linear
end

"For each of `dims`, the axis of the array that a view of that size runs along; see `matching_axes`."
view_axes(outer::Selection, dims::Vector{Int}) = outer isa Product ? matching_axes(dims, counts(outer)) : nothing

"What `inner` selects of a view of size `dims`, whose elements in order are `outer`."
function compose(outer::Selection, dims::Vector{Int}, inner::Selection)
    is_whole(inner, dims) && return outer
    matches = inner isa Product ? view_axes(outer, dims) : nothing
    if !isnothing(matches) && all(d -> matches[d] != 0 || length(inner.axes[d]) == 1, eachindex(dims))
        axes = copy(outer.axes)
        for (positions, axis) in zip(inner.axes, matches)
            axis == 0 || (axes[axis] = tidy(axes[axis][positions]))
        end
        return Product(axes)
    end
    linear = ravel(dims, inner isa Points ? inner.coordinates : combine(inner.axes))
    outer isa Points && return Points(outer.coordinates[:, linear])
    coordinates = unravel(counts(outer), linear)
    for (axis, positions) in enumerate(outer.axes)
        coordinates[axis, :] = positions[coordinates[axis, :]]
    end
    return Points(coordinates)
end
