! Tests of gather-scatter, tensor products and point search.
module operators
  use checks
  implicit none

contains

  !> Id 5 is twice on every rank, and one of those only receives. Each rank has one more id for itself.
  subroutine test_gather_scatter()
    type(whorl_gs) :: gs
    type(whorl_gs_data) :: data
    integer(c_int32_t) :: given(5, 4), u(5, 4), f
    call ok(whorl_gs_create(ctx, 4, int([5, 0, 2**30 + rank, -5], c_int64_t), gs, whorl_gs_options(max_fields=4)))
    given = reshape([(f * [rank + 1, 7, 8, 100, 9], f=1, 4)], shape(given))
    data = whorl_gs_data(values=on_device(c_sizeof(u)), stride=5, fields=4, type=WHORL_INT32, op=WHORL_OP_MAX)
    call ok(whorl_copy(ctx, data%values, given))
    call ok(whorl_gs_apply(gs, whorl_context_stream(ctx), data))
    call ok(whorl_copy(ctx, u, data%values))
    call expect(all([u] == [(f * [ranks, 7, 8, ranks, 9], f=1, 4)]), "maxima")

    data%op = WHORL_OP_ADD
    data%transpose = 1
    call ok(whorl_copy(ctx, data%values, given))
    call ok(whorl_gs_begin(gs, whorl_context_stream(ctx), data))
    call ok(whorl_gs_end(gs, whorl_context_stream(ctx), data))
    call ok(whorl_copy(ctx, u, data%values))
    call expect(all([u] == [(f * [ranks * (ranks + 201) / 2, 7, 8, 100, 9], f=1, 4)]), "transposed sums")
    call refused(whorl_gs_assembled(gs), WHORL_ERR_ARGUMENT, "assembled")
    call ok(whorl_free(ctx, data%values))
    call whorl_gs_destroy(gs)
  end subroutine

  subroutine test_assembled()
    use mpi_f08
    type(whorl_gs) :: gs
    type(whorl_gs_data) :: data
    type(c_ptr) :: vector
    integer(c_int64_t), allocatable :: ids(:)
    integer(c_int64_t) :: u(3, 2), sums(4, 2), mine
    integer :: count, owned
    mine = 2_c_int64_t**40 + rank
    call ok(whorl_gs_create(ctx, 3, [1_c_int64_t, mine, mine], gs, whorl_gs_options(assembled=1)))
    call ok(whorl_gs_assembled(gs, count, owned, ids))
    call MPI_Allreduce(MPI_IN_PLACE, owned, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call expect(count == 2 .and. size(ids) == 2 .and. owned == ranks + 1, "an owner for each id")
    u = reshape([1, 2, 3, 10, 20, 30], shape(u))
    data = whorl_gs_data(values=on_device(c_sizeof(u)), fields=2, type=WHORL_INT64)
    vector = on_device(c_sizeof(sums))
    call ok(whorl_copy(ctx, data%values, u))
    call ok(whorl_gs_gather(gs, whorl_context_stream(ctx), data, vector, stride=4_c_size_t))
    call ok(whorl_copy(ctx, sums, vector))
    call expect(all(sums(:2, 2) == 10 * merge(5, ranks, ids == mine)), "the second field, a stride on")
    call ok(whorl_gs_gather(gs, whorl_context_stream(ctx), data, vector))
    call ok(whorl_gs_scatter(gs, whorl_context_stream(ctx), data, vector))
    call ok(whorl_copy(ctx, u, data%values))
    call expect(all([u] == [ranks, 5, 5, 10 * ranks, 50, 50]), "the sums at the points")
    call ok(whorl_free(ctx, vector))
    call ok(whorl_free(ctx, data%values))
    call whorl_gs_destroy(gs)
  end subroutine

  pure function product_of(a, b, c, u) result(v)
    real(c_double), intent(in) :: a(3, 2), b(3, 2), c(3, 2), u(2, 2, 2)
    real(c_double) :: v(3, 3, 3)
    integer :: k
    do k = 1, 3
      v(:, :, k) = matmul(matmul(a, c(k, 1) * u(:, :, 1) + c(k, 2) * u(:, :, 2)), transpose(b))
    end do
  end function

  !> Small whole numbers, so that both precisions are exact.
  subroutine test_tensor_products()
    real(c_double) :: m(3, 2, 3), u(2, 2, 2, 2), v(3, 3, 3, 2), expected(3, 3, 3, 2)
    real(c_double), target :: rows(2, 3, 3)
    real(c_float) :: m32(3, 2, 3), v32(3, 3, 3, 2)
    type(whorl_stream) :: stream
    type(c_ptr) :: u_d, v_d, a_d, list_d
    integer :: i
    m = reshape([(modulo(i * i, 19) - 9, i=1, size(m))], shape(m))
    u = reshape([(modulo(7 * i, 17), i=1, size(u))], shape(u))
    do i = 1, 2
      expected(:, :, :, i) = product_of(m(:, :, 1), m(:, :, 2), m(:, :, 3), u(:, :, :, i))
    end do
    stream = whorl_context_stream(ctx)
    u_d = on_device(c_sizeof(u))
    v_d = on_device(c_sizeof(v))

    m32 = real(m, c_float)
    call ok(whorl_copy(ctx, u_d, real(u, c_float)))
    call ok(whorl_tensor_apply(stream, 2, 2, 3, m32(:, :, 1), m32(:, :, 2), m32(:, :, 3), u_d, v_d))
    call ok(whorl_copy(ctx, v32, v_d))
    call expect(all(abs(v32 - expected) <= 0), "the product in single precision")

    call ok(whorl_copy(ctx, u_d, u))
    call ok(whorl_tensor_apply(stream, 2, 2, 3, m(:, :, 1), m(:, :, 2), m(:, :, 3), u_d, v_d))
    call ok(whorl_copy(ctx, v, v_d))
    call expect(all(abs(v - expected) <= 0), "the product in double precision")

    rows = -reshape(m, shape(rows), order=[2, 1, 3])
    call ok(whorl_tensor_apply(stream, whorl_tensor_data(elements=2, from=2, to=3, a=c_loc(rows(1, 1, 1)), &
                                       b=c_loc(rows(1, 1, 2)), c=c_loc(rows(1, 1, 3)), u=u_d, v=v_d)))
    call ok(whorl_copy(ctx, v, v_d))
    call expect(all(abs(v + expected) <= 0), "the product with transposed matrices in the struct")

    a_d = on_device(c_sizeof(m))
    list_d = on_device(4_c_size_t)
    call ok(whorl_copy(ctx, a_d, transpose(m(:, :, 1))))
    call ok(whorl_copy(ctx, list_d, [1]))
    call ok(whorl_tensor_apply_list(stream, whorl_tensor_data(elements=2, from=2, to=3, a=a_d, b=a_d, c=a_d, &
                                                              u=u_d, v=v_d), 1, list_d))
    call ok(whorl_copy(ctx, v, v_d))
    call expect(all(abs(v(:, :, :, 1) - product_of(m(:, :, 1), m(:, :, 1), m(:, :, 1), u(:, :, :, 2))) <= 0), &
                "the second cube for the entry 1")
    call ok(whorl_free(ctx, u_d))
    call ok(whorl_free(ctx, v_d))
    call ok(whorl_free(ctx, a_d))
    call ok(whorl_free(ctx, list_d))
  end subroutine

  !> A row of unit cubes along x, two on each rank. Each rank asks for a point in the next one's second.
  subroutine test_point_search()
    real(c_double), target, dimension(0:1, 0:1, 0:1, 2) :: x, y, z
    real(c_double), target :: position(3, 2)
    real(c_double) :: v(2)
    type(whorl_locator) :: locator
    type(whorl_points) :: points
    type(whorl_location), allocatable :: at(:)
    type(whorl_points_data) :: data
    integer :: i, j, k, e, next
    do concurrent (i = 0:1, j = 0:1, k = 0:1, e = 1:2)
      x(i, j, k, e) = 2 * rank + e - 1 + i
      y(i, j, k, e) = j
      z(i, j, k, e) = k
    end do
    next = modulo(rank + 1, ranks)
    position = reshape([2 * next + 1.25d0, 0.5d0, 0.875d0, 0.5d0, 3d0, 0.5d0], shape(position))
    call ok(whorl_locator_create(ctx, whorl_locator_mesh(elements=2, order=1, x=c_loc(x), y=c_loc(y), z=c_loc(z)), &
                                 locator))
    call ok(whorl_points_find(locator, whorl_context_stream(ctx), &
                              whorl_points_query(count=2, position=c_loc(position), reach=2.5d0), points))
    call whorl_locator_destroy(locator)
    allocate (at, source=whorl_points_locations(points))
    call expect(all(at%status == [WHORL_POINT_INSIDE, WHORL_POINT_OUTSIDE]), "one inside and one outside")
    call expect(all(at%rank == [next, 0]) .and. all(at%element == [1, 0]), "ranks and elements from 0")
    call expect(all(abs([at(1)%r, at(2)%distance] - [-0.5d0, 0d0, 0.75d0, 2d0]) < 1d-10), "r and the distance")

    data = whorl_points_data(u=on_device(c_sizeof(x)), v=on_device(c_sizeof(v)))
    call ok(whorl_copy(ctx, data%u, x * y + z))
    call ok(whorl_points_evaluate(points, whorl_context_stream(ctx), data))
    call ok(whorl_copy(ctx, v, data%v))
    call expect(all(abs(v - [next + 1.5d0, 1d0]) < 1d-10), "x y + z at the points")
    call ok(whorl_free(ctx, data%u))
    call ok(whorl_free(ctx, data%v))
    call whorl_points_destroy(points)
    call expect(size(whorl_points_locations(points)) == 0, "no locations in an empty handle")
  end subroutine

end module
