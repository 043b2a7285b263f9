const char kTable[TABLE_SIZE] = {1};

int main(int count, char** /*words*/) { return kTable[count]; }
