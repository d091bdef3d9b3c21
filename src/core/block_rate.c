/*
 * block_rate.c
 *	  The false-positive rate of a blocked layer, and the shape that meets a given rate.
 *
 * Keys per block are Poisson distributed, so a layer's rate is the Poisson
 * average of the rate of one block holding 0, 1, 2 ... keys.  The usual formula
 * for one block, (mean fill)^k, is optimistic: it ignores that the fill varies
 * and that a probe's cells can coincide.  The closed form that is exact
 * alternates in sign and cancels to noise at tight rates.  So we follow a Markov
 * chain instead, whose terms are all positive: its state is how many of the
 * probe's cells are still clear, and each step sets one random cell.
 *
 * Stored shapes come from here.  A change to any result makes new filters
 * refuse to combine with old ones.
 */
#include "core/estimate.h"

#include <math.h>

#include "core/bytes.h"
#include "core/layer.h"

/* What a block may cost over the textbook size before a wider one is chosen. */
#define ALLOWED_OVERHEAD 1.04

/* With this many keys a block of any planned shape is saturated. */
#define SATURATED_KEYS 4096

#define LN2 0.693147180559945309417

/* The rate of one block by its number of keys, worked out as far as was asked. */
typedef struct Curve
{
	int hashes;
	double cells;
	double still_clear[BF_MAX_BLOCK_HASHES + 2];
	int known;
	double rate[SATURATED_KEYS];
} Curve;

/* Begins with the block that has no keys. */
static void
StartCurve(Curve *curve, int block_shift, int hashes)
{
	double *chance = curve->still_clear;
	double cells = (double) (1 << block_shift);

	curve->hashes = hashes;
	curve->cells = cells;
	curve->known = 0;

	/* In an empty block all the probe's distinct cells are clear. */
	memset(curve->still_clear, 0, sizeof(curve->still_clear));
	chance[1] = 1;
	for (int drawn = 2; drawn <= hashes; drawn++)
		for (int distinct = drawn; distinct >= 1; distinct--)
			chance[distinct] =
				(chance[distinct] * distinct + chance[distinct - 1] * (cells - distinct + 1)) /
				cells;
}

/* The rate of a block with exactly so many keys.  Runs the chain as far as that needs. */
static double
RateWithKeys(Curve *curve, int keys)
{
	double *chance = curve->still_clear;
	double one_cell = 1 / curve->cells;

	if (keys >= SATURATED_KEYS)
		return 1;
	while (curve->known <= keys)
	{
		curve->rate[curve->known++] = chance[0];
		for (int step = 0; step < curve->hashes; step++)
			for (int clear = 0; clear <= curve->hashes; clear++)
				chance[clear] +=
					(chance[clear + 1] * (clear + 1) - chance[clear] * clear) * one_cell;
	}
	return curve->rate[keys];
}

/* The Poisson average, cut off twelve standard deviations above the mean. */
static double
RateWithMeanKeys(Curve *curve, double mean)
{
	int last = (int) (mean + 12 * sqrt(mean)) + 30;
	double weight = 1;
	double total_weight = 0;
	double rate = 0;

	/* Weights are relative, and rescaled on the way, as e^-mean may underflow. */
	for (int keys = 0; keys <= last; keys++)
	{
		rate += weight * RateWithKeys(curve, keys);
		total_weight += weight;
		weight *= mean / (keys + 1);
		if (weight > 0x1p600)
		{
			weight *= 0x1p-600;
			total_weight *= 0x1p-600;
			rate *= 0x1p-600;
		}
	}
	return rate / total_weight;
}

double
BfBlockRate(int block_shift, int hashes, double keys_per_block)
{
	Curve curve;

	StartCurve(&curve, block_shift, hashes);
	return RateWithMeanKeys(&curve, keys_per_block);
}

/* The operations are in Guava's order, so that the result rounds alike. */
double
BfTextbookBits(double keys, double fpr)
{
	return -keys * log(fpr) / (LN2 * LN2);
}

static double
TextbookKeysPerBlock(int block_shift, double fpr)
{
	return (1 << block_shift) / BfTextbookBits(1, fpr);
}

/* Finds the highest load that keeps the rate, one binary digit at a time. */
static BfBlockDesign
DesignWithHashes(int block_shift, int hashes, double fpr)
{
	Curve curve;
	BfBlockDesign design = {block_shift, hashes, 0};
	/* A power of two above the answer, so that log()'s last digit cannot move the steps. */
	double step = ldexp(1, ilogb(TextbookKeysPerBlock(block_shift, fpr)) + 1);

	StartCurve(&curve, block_shift, hashes);
	for (int halvings = 0; halvings < 24; halvings++)
	{
		step /= 2;
		if (RateWithMeanKeys(&curve, design.keys_per_block + step) <= fpr)
			design.keys_per_block += step;
	}
	return design;
}

/* Blocking only ever lowers the best number of hashes, so search down from the textbook's. */
static BfBlockDesign
DesignWithWidth(int block_shift, double fpr)
{
	int textbook_hashes = -ilogb(fpr);
	BfBlockDesign best = DesignWithHashes(block_shift, textbook_hashes, fpr);

	while (best.hashes > 1)
	{
		BfBlockDesign fewer = DesignWithHashes(block_shift, best.hashes - 1, fpr);

		if (fewer.keys_per_block < best.keys_per_block)
			break;
		best = fewer;
	}
	return best;
}

/* The narrowest block that is near enough to the textbook size, as it is the fastest. */
static BfBlockDesign
Design(double fpr)
{
	for (int block_shift = BF_NARROWEST_BLOCK_SHIFT;; block_shift++)
	{
		BfBlockDesign design = DesignWithWidth(block_shift, fpr);

		if (block_shift == BF_WIDEST_BLOCK_SHIFT ||
			design.keys_per_block * ALLOWED_OVERHEAD >= TextbookKeysPerBlock(block_shift, fpr))
			return design;
	}
}

/*
 * A design takes milliseconds and a thread meets few rates, so each remembers its own.
 * All start out knowing that of 1%, which every parallel worker of a join or of a
 * default bf_agg would otherwise work out again.
 */
BfBlockDesign
BfDesignBlock(double fpr)
{
	enum
	{
		REMEMBERED = 64
	};
	static _Thread_local double rates[REMEMBERED] = {0.01};
	static _Thread_local BfBlockDesign designs[REMEMBERED] = {{9, 6, 0x1.9cfcaap+5}};
	static _Thread_local int oldest = 1;
	int slot;

	for (slot = 0; slot < REMEMBERED; slot++)
		if (rates[slot] == fpr)
			return designs[slot];

	slot = oldest;
	oldest = (oldest + 1) % REMEMBERED;
	rates[slot] = fpr;
	designs[slot] = Design(fpr);
	return designs[slot];
}
