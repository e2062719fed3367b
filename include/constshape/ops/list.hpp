// The built-in operators, by folder. Each header beside this one includes it for one part of them all.

#include CONSTSHAPE_DETAIL_PART(activation)
#include CONSTSHAPE_DETAIL_PART(arithmetic)
#include CONSTSHAPE_DETAIL_PART(attention)
#include CONSTSHAPE_DETAIL_PART(broadcast)
#include CONSTSHAPE_DETAIL_PART(concat)
#include CONSTSHAPE_DETAIL_PART(conv)
#include CONSTSHAPE_DETAIL_PART(convert)
#include CONSTSHAPE_DETAIL_PART(logic)
#include CONSTSHAPE_DETAIL_PART(multi_head)
#include CONSTSHAPE_DETAIL_PART(normalisation)
#include CONSTSHAPE_DETAIL_PART(pad)
#include CONSTSHAPE_DETAIL_PART(permute)
#include CONSTSHAPE_DETAIL_PART(pool)
#include CONSTSHAPE_DETAIL_PART(product)
#include CONSTSHAPE_DETAIL_PART(reduce)
#include CONSTSHAPE_DETAIL_PART(reshape)
#include CONSTSHAPE_DETAIL_PART(resize)
#include CONSTSHAPE_DETAIL_PART(slice)

#undef CONSTSHAPE_DETAIL_PART
