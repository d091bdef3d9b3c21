/*
 * string.h
 *	  Strings as keys: in UTF-8, without padding, or with letter case folded.
 */
#ifndef BF_STRING_H
#define BF_STRING_H

#include "key/class.h"

/* Its bytes in the server's encoding. */
extern void BfUseString(BfKeyBytes *key, Datum value, BfSource source);

extern BfKeyStatus BfEncodeText(Datum value, BfSource source, BfKeyBytes *key);
extern BfKeyStatus BfEncodePaddedText(Datum value, BfSource source, BfKeyBytes *key);
extern BfKeyStatus BfEncodeCaseBlindText(Datum value, BfSource source, BfKeyBytes *key);

/* How this database's locale folds letter case.  Never zero. */
extern uint64 BfFoldingFingerprint(void);

#endif
