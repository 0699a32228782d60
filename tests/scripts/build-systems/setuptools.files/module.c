#include <Python.h>

#include "tally.h"

static PyObject *add(PyObject *module, PyObject *arguments)
{
    double value;
    if (!PyArg_ParseTuple(arguments, "d", &value))
        return NULL;
    tally_add(value);
    return Py_BuildValue("{s:d}", "root", tally_root());
}

static PyMethodDef methods[] = {{"add", add, METH_VARARGS, NULL}, {NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tally", NULL, -1, methods};

PyMODINIT_FUNC PyInit_tally(void) { return PyModule_Create(&definition); }
