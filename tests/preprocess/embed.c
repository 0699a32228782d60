// flags: -std=c23
#embed "embed.c" limit(2 + 1)
#embed "embed.c" __limit__(1) prefix(start,) suffix(, end) if_empty(wrong)
#embed "embed.c" limit(0) prefix(wrong) if_empty((empty))
#if __has_embed("embed.c") == __STDC_EMBED_FOUND__ && __has_embed("embed.c" limit(0)) == __STDC_EMBED_EMPTY__
found
#endif
#if !__has_embed("no-such-file") && !__has_embed("embed.c" vendor::option(1))
missing
#endif
