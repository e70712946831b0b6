/* out = gather_mex(values, int32(index)), with indices from 0. For MATLAB and Octave. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <mex.h>

#include "gather.h"

static int fits(const mxArray *array, mxClassID type)
{
    return mxGetClassID(array) == type && !mxIsComplex(array) && !mxIsSparse(array) &&
           mxGetNumberOfElements(array) <= INT_MAX;
}

void mexFunction(int output_count, mxArray *outputs[], int input_count, const mxArray *inputs[])
{
    if (output_count > 1 || input_count != 2 || !fits(inputs[0], mxDOUBLE_CLASS) || !fits(inputs[1], mxINT32_CLASS))
        mexErrMsgIdAndTxt("gather:usage", "usage: out = gather_mex(double(values), int32(index))");

    int count = (int)mxGetNumberOfElements(inputs[1]);
    outputs[0] = mxCreateDoubleMatrix(1, (mwSize)count, mxREAL);
    struct gather_texts texts = gather(mxGetData(outputs[0]), mxGetData(inputs[0]),
                                       (int)mxGetNumberOfElements(inputs[0]), mxGetData(inputs[1]), count);

    if (texts.lines)
        mexPrintf("%s", texts.lines);
    free(texts.lines);
    if (texts.error) {
        /* Raising the error does not return, so its text moves to memory that the interpreter frees. */
        size_t size = strlen(texts.error) + 1;
        char *error = memcpy(mxMalloc(size), texts.error, size);
        free(texts.error);
        mexErrMsgIdAndTxt("gather:failed", "%s", error);
    }
}
