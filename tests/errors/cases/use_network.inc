// What a program goes on to do with its network. None of it may add to the error of a faulty one.

static_assert(Net::arena_bytes >= 4 && Net::arena_bytes % 4 == 0);
static_assert(Net::input_count != 0 && Net::parameters + Net::statistics + Net::macs < INT64_MAX);
static_assert(cs::expect_shape<Net::OutputAt<0>, Net::Output>);
static_assert(Net::Input::rank > 1 && Net::Input::size * 2 > 2);

inline auto first_output(cs::Buffer<cs::ElementOf<Net::Output>, Net::Output>& buffer) {
  const cs::View<const cs::ElementOf<Net::Output>, Net::Output> view = buffer;
  return view[0];
}
