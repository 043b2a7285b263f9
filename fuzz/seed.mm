// An Objective-C class and a category, for the fuzzer's seeds.
@protocol Named
- (int)name;
@end

@interface Root
@end

@interface Model : Root <Named>
@property(assign) int layers;
@end

@implementation Model
- (int)name {
  return [self layers] + 1;
}
+ (int)version {
  return 3;
}
@end

@implementation Root (Loading)
- (int)loadWeights {
  return 7;
}
@end
